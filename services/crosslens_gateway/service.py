"""Puts the gateway together."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import grpc

from crosslens.internal.v1.maintenance_pb2_grpc import add_MaintenanceServiceServicer_to_server
from crosslens.telemetry.readings import Reading
from crosslens.v1.collections_pb2_grpc import add_CollectionServiceServicer_to_server
from crosslens.v1.concepts_pb2_grpc import add_ConceptServiceServicer_to_server
from crosslens.v1.duplicates_pb2_grpc import (
    add_DismissalServiceServicer_to_server,
    add_DuplicateServiceServicer_to_server,
)
from crosslens.v1.items_pb2_grpc import add_ItemServiceServicer_to_server
from crosslens.v1.jobs_pb2_grpc import add_JobServiceServicer_to_server
from crosslens.v1.keys_pb2_grpc import add_KeyServiceServicer_to_server
from crosslens.v1.search_pb2_grpc import add_SearchServiceServicer_to_server
from crosslens.v1.signals_pb2_grpc import add_SignalServiceServicer_to_server
from crosslens.v1.taggers_pb2_grpc import add_TaggerServiceServicer_to_server
from crosslens.wiring.service import Context, Service
from crosslens_gateway.access.keyring import Keyring
from crosslens_gateway.access.keys import KeyServicer
from crosslens_gateway.access.policy import Guarded
from crosslens_gateway.servicers.concepts import ConceptServicer
from crosslens_gateway.servicers.items import ItemServicer
from crosslens_gateway.servicers.jobs import JobServicer
from crosslens_gateway.servicers.relay import Relay
from crosslens_gateway.servicers.search import SearchServicer

if TYPE_CHECKING:
    from crosslens_gateway.bulk.consumer import Consumer


class GatewayService(Service):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.keyring = Keyring(context.peers.keyring)
        self._search = SearchServicer(context)
        self._bulk: Consumer | None = None

    def register(self, server: grpc.Server) -> None:
        """The private port is the home's owner's, who may do and name anything."""
        add_servicers(self._servicers(confined=False), server)
        maintenance: Any = Relay(self.context.peers.maintenance)
        add_MaintenanceServiceServicer_to_server(maintenance, server)

    def start_working(self) -> None:
        if url := self.context.settings.bulk_url:
            from crosslens_gateway.bulk.consumer import Consumer  # It needs the extra.

            items = ItemServicer(self.context, confined=True)
            self._bulk = Consumer(url, partial(items.WriteItems, context=None), self.context.peers.ledger.CheckBacklog)

    def readings(self) -> Iterator[Reading]:
        if self._bulk:
            yield Reading("bulk_tasks", "Tasks that wait, or were refused.", "queue", self._bulk.queues.lengths())

    def stop_working(self) -> None:
        if self._bulk:
            self._bulk.stop()

    def public_servicers(self) -> dict[str, Guarded]:
        return {name: Guarded(self.context, name, each) for name, each in self._servicers(confined=True).items()}

    def _servicers(self, *, confined: bool) -> dict[str, Any]:
        return {
            "SearchService": self._search,
            "ItemService": ItemServicer(self.context, confined=confined),
            "CollectionService": Relay(self.context.peers.collections),
            "SignalService": Relay(self.context.peers.signals),
            "TaggerService": Relay(self.context.peers.taggers),
            "ConceptService": ConceptServicer(self.context.peers, self._search.search),
            "DuplicateService": Relay(self.context.peers.duplicates),
            "DismissalService": Relay(self.context.peers.dismissals),
            "JobService": JobServicer(self.context.peers, confined=confined),
            "KeyService": KeyServicer(self.keyring),
        }


def add_servicers(servicers: Mapping[str, Any], server: grpc.Server) -> None:
    add_SearchServiceServicer_to_server(servicers["SearchService"], server)
    add_ItemServiceServicer_to_server(servicers["ItemService"], server)
    add_CollectionServiceServicer_to_server(servicers["CollectionService"], server)
    add_SignalServiceServicer_to_server(servicers["SignalService"], server)
    add_TaggerServiceServicer_to_server(servicers["TaggerService"], server)
    add_ConceptServiceServicer_to_server(servicers["ConceptService"], server)
    add_DuplicateServiceServicer_to_server(servicers["DuplicateService"], server)
    add_DismissalServiceServicer_to_server(servicers["DismissalService"], server)
    add_JobServiceServicer_to_server(servicers["JobService"], server)
    add_KeyServiceServicer_to_server(servicers["KeyService"], server)
