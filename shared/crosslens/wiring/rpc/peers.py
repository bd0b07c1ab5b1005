"""Stubs for the inner services, with a cluster's deadlines, retries and balancing."""

import json
from collections.abc import Mapping

import grpc

from crosslens.internal.v1.duplicates_pb2_grpc import ContentServiceStub
from crosslens.internal.v1.encoding_pb2_grpc import EncodingServiceStub
from crosslens.internal.v1.image_pb2_grpc import ImageServiceStub
from crosslens.internal.v1.intake_pb2_grpc import IntakeServiceStub
from crosslens.internal.v1.keyring_pb2_grpc import KeyringServiceStub
from crosslens.internal.v1.ledger_pb2_grpc import LedgerServiceStub
from crosslens.internal.v1.maintenance_pb2_grpc import MaintenanceServiceStub
from crosslens.internal.v1.points_pb2_grpc import PointServiceStub
from crosslens.internal.v1.ranking_pb2_grpc import RankingServiceStub
from crosslens.internal.v1.text_pb2_grpc import TextServiceStub
from crosslens.settings import Settings
from crosslens.v1.collections_pb2_grpc import CollectionServiceStub
from crosslens.v1.concepts_pb2_grpc import ConceptServiceStub
from crosslens.v1.duplicates_pb2_grpc import DismissalServiceStub, DuplicateServiceStub
from crosslens.v1.jobs_pb2_grpc import JobServiceStub
from crosslens.v1.signals_pb2_grpc import SignalServiceStub
from crosslens.v1.taggers_pb2_grpc import TaggerServiceStub
from crosslens.wiring.rpc.channels import connect_service

# Sending these again changes nothing. A write is sent again only by whoever knows that it is safe.
_REPEATABLE = [
    *(
        {"service": f"crosslens.internal.v1.{name}Service"}
        for name in ("Image", "Text", "Encoding", "Ranking", "Point")
    ),
    *(
        {"service": "crosslens.internal.v1.LedgerService", "method": method}
        for method in ("GetSettings", "ReadItems", "ReadRecords", "ListRecords", "FindClosestWords", "Renew")
    ),
]
_ENDLESS = [{"service": "crosslens.internal.v1.MaintenanceService"}, {"service": "crosslens.v1.DuplicateService"}]
_RETRIES = {
    "maxAttempts": 3,
    "initialBackoff": "0.05s",
    "maxBackoff": "0.5s",
    "backoffMultiplier": 3,
    "retryableStatusCodes": ["UNAVAILABLE"],
}
_POLICY = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "methodConfig": [
        {"name": [{}], "timeout": "300s"},
        {"name": _REPEATABLE, "timeout": "120s", "retryPolicy": _RETRIES},
        {"name": _ENDLESS},
    ],
}
_ACROSS_A_NETWORK = [
    ("grpc.service_config", json.dumps(_POLICY)),
    ("grpc.service_config_disable_resolution", 1),
    ("grpc.dns_min_time_between_resolutions_ms", 2000),
    ("grpc.min_reconnect_backoff_ms", 5000),  # How long a connection may take to open.
    # A peer that is frozen or cut off closes no connection.
    ("grpc.keepalive_time_ms", 5000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
]


class Peers:
    def __init__(self, channels: Mapping[str, grpc.Channel]) -> None:
        self.channels = channels
        self.intake = IntakeServiceStub(channels["intake"])
        self.image = ImageServiceStub(channels["image"])
        self.text = TextServiceStub(channels["text"])
        self.encoding = EncodingServiceStub(channels["encoding"])
        self.ranking = RankingServiceStub(channels["ranking"])
        self.points = PointServiceStub(channels["index"])
        self.ledger = LedgerServiceStub(channels["index"])
        self.maintenance = MaintenanceServiceStub(channels["index"])
        self.keyring = KeyringServiceStub(channels["index"])
        self.collections = CollectionServiceStub(channels["index"])
        self.signals = SignalServiceStub(channels["index"])
        self.taggers = TaggerServiceStub(channels["index"])
        self.concepts = ConceptServiceStub(channels["index"])
        self.duplicates = DuplicateServiceStub(channels["ranking"])
        self.dismissals = DismissalServiceStub(channels["index"])
        self.contents = ContentServiceStub(channels["index"])
        self.jobs = JobServiceStub(channels["index"])

    @classmethod
    def of_cluster(cls, settings: Settings) -> Peers:
        addresses = settings.addresses.items()
        return cls({name: connect_service(name, at, settings.credential, _ACROSS_A_NETWORK) for name, at in addresses})

    def close(self) -> None:
        for channel in self.channels.values():
            channel.close()
