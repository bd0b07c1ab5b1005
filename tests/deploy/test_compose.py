"""Holds docker-compose.yml to its promises, by what docker-compose makes of it. No container is started."""

import json
import os
import re
import shutil
import subprocess

import pytest
import yaml

from deploy.local import compose

ROOT = compose.FILE.parent
OURS = {"gateway", "index", "intake", "image", "text", "encoding", "ranking"}
GPU = {"image-gpu", "text-gpu"}
SECRETS = {name: f"secret-{name}" for name in compose.secret_names()}


def configure(variables, *options, file=compose.FILE, env_file=os.devnull):
    program = shutil.which("docker-compose") or pytest.skip("needs docker-compose")
    command = [program, "-f", file, "--env-file", env_file, *options, "config", "--format", "json"]
    return subprocess.run(command, env={"PATH": os.environ["PATH"], **variables}, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services():
    done = configure(SECRETS, "--profile", "gpu")
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


def neighbours(services, name):
    return {other for other, each in services.items() if each["networks"].keys() & services[name]["networks"]} - {name}


def mounts(service):
    return {volume["target"]: volume for volume in service.get("volumes", [])}


def test_gpu_services_start_only_with_their_profile(services):
    plain = json.loads(configure(SECRETS).stdout)["services"]
    assert set(plain) == OURS | {"broker", "bulk", "postgres", "qdrant", "s3"} == set(services) - GPU


@pytest.mark.parametrize("name", ["image", "text"])
def test_gpu_service_stands_in_for_the_plain_one(services, name):
    gpu = services[f"{name}-gpu"]
    assert gpu["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]
    assert gpu["networks"]["default"]["aliases"] == [name]
    assert all(gpu[key] == services[name][key] for key in ("command", "environment", "volumes", "build"))


@pytest.mark.parametrize("missing", sorted(SECRETS))
def test_no_secret_has_a_default(missing):
    done = configure(SECRETS | {missing: ""})
    assert done.returncode and missing in done.stderr and "deploy/secrets.sh" in done.stderr


def test_every_password_is_one_of_the_secrets(services):
    for service in services.values():
        for name, value in service["environment"].items():
            if re.search("PASSWORD|SECRET|API_KEY|CREDENTIAL|AUTH", name):
                assert value in SECRETS.values()
            for password in re.findall(r"://\w*:(.*)@", value or ""):
                assert password in SECRETS.values()


def test_secrets_script_makes_a_private_env_file_and_keeps_what_it_holds(tmp_path):
    (tmp_path / "deploy").mkdir()
    script, file = shutil.copy(ROOT / "deploy/secrets.sh", tmp_path / "deploy"), shutil.copy(compose.FILE, tmp_path)
    env = tmp_path / ".env"
    env.write_text("POSTGRES_PASSWORD=mine")
    subprocess.run(["sh", script], check=True)
    first = env.read_text()
    subprocess.run(["sh", script], check=True)
    values = dict(line.split("=") for line in first.splitlines())
    assert env.read_text() == first and env.stat().st_mode & 0o777 == 0o600
    assert values.keys() == SECRETS.keys() and values.pop("POSTGRES_PASSWORD") == "mine"
    assert len(set(values.values())) == len(values) and {len(value) for value in values.values()} == {48}
    assert configure({}, file=file, env_file=env).returncode == 0


@pytest.mark.parametrize(
    ("secret", "holders"),
    [
        ("POSTGRES_PASSWORD", {"index", "postgres"}),
        ("QDRANT_API_KEY", {"index", "qdrant"}),
        ("BULK_PASSWORD", {"gateway", "bulk"}),
    ],
)
def test_secret_goes_only_where_it_is_needed(services, secret, holders):
    assert {name for name, each in services.items() if SECRETS[secret] in json.dumps(each)} == holders


def test_only_the_gateways_public_ports_are_published(services):
    published = {(name, p["host_ip"], p["target"]) for name, each in services.items() for p in each.get("ports", [])}
    assert published == {("gateway", "127.0.0.1", 8470), ("gateway", "127.0.0.1", 8471)}


def test_stores_are_reached_only_by_their_users(services):
    assert neighbours(services, "postgres") == {"index", "qdrant"}
    assert neighbours(services, "s3") == OURS | GPU
    assert neighbours(services, "bulk") == {"gateway"}
    assert [name for name, each in services.items() if "producers" in each["networks"]] == ["bulk"]


def test_every_address_names_a_neighbour_and_a_port_that_it_opens(services):
    for name in OURS:
        for value in services[name]["environment"].values():
            for host, port in re.findall(r"(?:^|@|//)([a-z0-9]+):(\d+)", value or ""):
                assert host in neighbours(services, name) | {name} and port in services[host]["expose"]


def test_every_container_is_unprivileged_checked_and_restarted(services):
    for service in services.values():
        assert service["user"].split(":")[0] not in ("", "0", "root") and service["cap_drop"] == ["ALL"]
        assert service["healthcheck"]["test"][0] == "CMD" and service["restart"] == "unless-stopped"


def test_images_are_pinned(services):
    images = [each["image"] for each in services.values() if "build" not in each]
    images += re.findall(r"(?:FROM |--from=)(\S+[:/]\S+)", (ROOT / "deploy/Dockerfile").read_text())
    assert len(images) == 7 and all(re.search(r":v?\d+\.\d+", image) for image in images)


def test_workers_can_be_scaled(services):
    for name in OURS - {"gateway"}:
        assert not {"container_name", "ports", "hostname"} & services[name].keys()
        assert "source" not in mounts(services[name])[services[name]["environment"]["CROSSLENS_HOME"]]


def test_data_folder_is_read_only_and_the_same_for_all_who_read_it(services):
    seen = [mounts(services[name])["/data"] for name in ("gateway", "intake", "image", "text")]
    assert all(each == seen[0] for each in seen) and seen[0]["read_only"]


def test_what_must_last_is_on_a_named_volume(services):
    for name in ("postgres", "qdrant", "s3", "bulk"):
        assert [volume["source"] for volume in services[name]["volumes"]] == [name]


def test_image_owns_each_folder_that_a_volume_covers(services):
    owned = re.search(r"install -d -o crosslens -g crosslens (.*)", (ROOT / "deploy/Dockerfile").read_text())[1]
    covered = {path for name in OURS for path, each in mounts(services[name]).items() if each["type"] == "volume"}
    assert covered == set(owned.split())


def test_nothing_reports_home(services):
    assert services["qdrant"]["environment"]["QDRANT__TELEMETRY_DISABLED"] == "true"
    assert "-master.telemetry=false" in services["s3"]["command"]
    assert not services["gateway"]["environment"].get("OTEL_EXPORTER_OTLP_ENDPOINT")


def test_local_cluster_reads_the_file_as_compose_does(services):
    for name, read in compose.services().items():
        theirs = services[name]
        command = [*(theirs.get("entrypoint") or []), *(theirs.get("command") or [])]
        assert [compose.interpolate(word, SECRETS) for word in read.command] == command
        environment = {key: value and compose.interpolate(value, SECRETS) for key, value in read.environment.items()}
        assert environment == theirs["environment"]
        assert read.check == theirs["healthcheck"]["test"][1:] and read.mounts.keys() == mounts(theirs).keys()


def test_prometheus_scrapes_every_service():
    (found,) = yaml.safe_load((ROOT / "deploy/prometheus.yml").read_text())["scrape_configs"][0]["dns_sd_configs"]
    assert set(found["names"]) == OURS
    assert {compose.services()[name].environment["CROSSLENS_METRICS_PORT"] for name in OURS} == {str(found["port"])}
