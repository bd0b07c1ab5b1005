"""The servers of docker-compose.yml, run from its own commands."""

import os
import uuid

import httpx
import psutil
import psycopg
import pytest
import redis
import s3fs

from deploy.local import Cluster, ClusterError, compose
from tests.clusters import SERVERS, servers


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with servers(tmp_path_factory.mktemp("cluster")) as running:
        yield running


@pytest.fixture(autouse=True)
def no_instance_metadata(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


def ledger(cluster, **options):
    return psycopg.connect(cluster.environment("index")["CROSSLENS_LEDGER_URL"], autocommit=True, **options)


def queue(cluster, variable):
    return redis.Redis.from_url(cluster.environment("gateway")[variable])


def blobs(cluster, secret=None):
    given = cluster.environment("index")
    return s3fs.S3FileSystem(
        key=given["AWS_ACCESS_KEY_ID"],
        secret=secret or given["AWS_SECRET_ACCESS_KEY"],
        endpoint_url=given["AWS_ENDPOINT_URL"],
        skip_instance_cache=True,
    )


def test_everything_listens_on_loopback_at_the_ports_that_compose_lists(cluster):
    for name in SERVERS:
        listening = [c.laddr for c in psutil.Process(cluster.pid(name)).net_connections() if c.status == "LISTEN"]
        assert {f"{ip}:{port}" for ip, port in listening} == {
            cluster.address(name, port) for port in compose.services()[name].ports
        }


def test_every_server_asks_for_its_secret(cluster):
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        ledger(cluster, password="wrong")
    for name in ("broker", "bulk"):
        with pytest.raises(redis.AuthenticationError):
            redis.Redis.from_url(f"redis://{cluster.address(name, 6379)}").ping()
    with pytest.raises(PermissionError):
        blobs(cluster, "wrong").ls("")
    assert httpx.put(f"http://{cluster.address('s3', 8333)}/bucket", trust_env=False).status_code == 403


def test_full_bulk_queue_refuses_producers_who_cannot_raise_its_limit(cluster):
    bulk = queue(cluster, "CROSSLENS_BULK_URL")
    with pytest.raises(redis.OutOfMemoryError):
        for _ in range(100):
            bulk.lpush("full", bytes(100_000))
    with pytest.raises(redis.exceptions.NoPermissionError):
        bulk.config_set("maxmemory", 0)
    assert bulk.delete("full")


def test_only_the_broker_forgets_when_killed(cluster):
    name = uuid.uuid4().hex
    with ledger(cluster) as db:
        db.execute(f'CREATE TABLE "{name}" AS SELECT 7')
    for variable in ("CROSSLENS_BULK_URL", "CROSSLENS_BROKER_URL"):
        queue(cluster, variable).set(name, "kept")
    blobs(cluster).mkdir(name)
    blobs(cluster).pipe(f"{name}/blob", b"kept")
    children = psutil.Process(cluster.pid("postgres")).children()
    for server in SERVERS:
        cluster.kill(server)
    assert children and not any(child.is_running() and child.status() != "zombie" for child in children)
    cluster.start(*SERVERS)
    with ledger(cluster) as db:
        assert db.execute(f'SELECT * FROM "{name}"').fetchall() == [(7,)]
    assert blobs(cluster).cat(f"{name}/blob") == queue(cluster, "CROSSLENS_BULK_URL").get(name) == b"kept"
    assert queue(cluster, "CROSSLENS_BROKER_URL").get(name) is None


def test_folder_is_private_and_serves_one_cluster_at_a_time(cluster):
    assert cluster.folder.stat().st_mode & 0o777 == 0o700
    with pytest.raises(ClusterError, match="already running"), servers(cluster.folder):
        pass
    ledger(cluster).close()


def test_data_and_secrets_outlast_the_cluster_and_its_processes_do_not(tmp_path):
    with servers(tmp_path, ["postgres", "s3"]) as first, ledger(first) as db:
        db.execute("CREATE TABLE kept AS SELECT 7")
        blobs(first).mkdir("kept")
        blobs(first).pipe("kept/blob", b"kept")
        pids = [first.pid(name) for name in first.names]
    assert not any(map(psutil.pid_exists, pids))
    with servers(tmp_path, ["postgres", "s3"]) as second, ledger(second) as db:
        assert db.execute("SELECT * FROM kept").fetchall() == [(7,)]
        assert blobs(second).cat("kept/blob") == b"kept"


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="only Linux pins processes")
def test_added_replica_has_its_own_port_and_core(tmp_path):
    core = max(os.sched_getaffinity(0))
    with servers(tmp_path, ["broker"]) as cluster:
        assert cluster.add("broker", core) == "broker-2"
        assert os.sched_getaffinity(cluster.pid("broker-2")) == {core}
        assert cluster.stop("broker") == 0 and cluster.pid("broker") is None
        cluster.wait("broker-2")


def test_callers_get_every_replicas_address_and_a_replica_its_own(tmp_path):
    cluster = Cluster(tmp_path, {"CROSSLENS_IN_FLIGHT": "3"}, replicas={"image": 2})
    cluster.close()
    first, second = cluster.address("image", 8483), cluster.address("image-2", 8483)
    assert cluster.environment("gateway")["CROSSLENS_IMAGE_ADDRESS"] == f"ipv4:{first},{second}"
    assert cluster.environment("image-2")["CROSSLENS_IMAGE_ADDRESS"] == second
    for variable in ("CROSSLENS_HOME", "CROSSLENS_METRICS_PORT"):
        assert cluster.environment("image")[variable] != cluster.environment("image-2")[variable]
    assert cluster.environment("index")["CROSSLENS_IN_FLIGHT"] == "3"


def test_index_gets_a_qdrant_server_only_when_one_is_named(tmp_path, monkeypatch):
    monkeypatch.delenv("CROSSLENS_QDRANT_URL", raising=False)
    for given in ({}, {"CROSSLENS_QDRANT_URL": "http://127.0.0.1:1"}):
        cluster = Cluster(tmp_path, given)
        cluster.close()
        assert cluster.environment("index").get("CROSSLENS_QDRANT_URL") == given.get("CROSSLENS_QDRANT_URL")
        assert "CROSSLENS_QDRANT_URL" not in cluster.environment("gateway")


def test_missing_program_is_named_with_its_package(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ClusterError, match=r"redis-server is not on the PATH\. Install Redis"):
        Cluster(tmp_path, services=["broker"]).__enter__()


def test_process_that_fails_to_start_shows_its_log(tmp_path):
    servers(tmp_path).close()
    with pytest.raises(ClusterError, match=r"(?s)bulk has exited.*maxmemory"):
        Cluster(tmp_path, {"CROSSLENS_BULK_MEMORY": "plenty"}, services=["bulk"]).__enter__()
