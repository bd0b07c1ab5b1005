"""Runs the product as separate services, on real Redis, PostgreSQL and S3."""

import json
import os

import httpx
import pytest
from celery import Celery
from google.protobuf.json_format import MessageToDict

from deploy.local import Cluster, ClusterError
from deploy.local.processes import find
from tests.product import Home

WANTED = bool(os.environ.get("CROSSLENS_TEST_CLUSTER"))
SERVERS = ["broker", "bulk", "postgres", "s3"]


def servers(folder, names=SERVERS, **options):
    try:
        for program in ("redis-server", "postgres", "weed", "curl"):
            find(program)
    except ClusterError as error:
        pytest.skip(str(error))
    return Cluster(folder, {"CROSSLENS_BULK_MEMORY": "4mb"}, services=names, **options)


class ClusterServer:
    """Stands where a `Server` does. Its home runs commands as an operator would, in the index's container."""

    def __init__(self, folder, *roots, environment=None, **options):
        variables = {
            "CROSSLENS_BULK_MEMORY": "32mb",
            "CROSSLENS_ROOTS": os.pathsep.join(map(str, roots)),
            **(environment or {}),
        }
        self.cluster = Cluster(folder, variables, **options)

    def __enter__(self):
        self.cluster.__enter__()
        self.url, self.grpc = self.cluster.url, self.cluster.grpc
        variables = self.cluster.environment("gateway") | self.cluster.environment("index")
        self.home = Home(variables["CROSSLENS_HOME"], **variables)
        return self

    def __exit__(self, *_exception):
        self.cluster.close()
        for name in self.services:
            assert not [line for line in self.lines(name) if "crosslens" in line["logger"] and "exception" in line]

    @property
    def services(self):
        return [name for name in self.cluster.names if name not in ("broker", "bulk", "postgres", "s3")]

    def metrics(self, name):
        return httpx.get(f"http://{self.cluster.address(name, 9464)}/metrics", trust_env=False).text

    def lines(self, name):
        return [json.loads(line) for line in self.cluster.log(name).splitlines() if line.startswith("{")]


def producer(server):
    return Celery(broker=server.home.environment["CROSSLENS_BULK_URL"], set_as_current=False)


def send(app, request, queue="celery"):
    app.send_task("crosslens.write", kwargs=MessageToDict(request, preserving_proto_field_name=True), queue=queue)
