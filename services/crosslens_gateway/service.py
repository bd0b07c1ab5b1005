"""Puts the gateway together."""

from typing import Any

import grpc

from crosslens.v1.collections_pb2_grpc import add_CollectionServiceServicer_to_server
from crosslens.v1.items_pb2_grpc import add_ItemServiceServicer_to_server
from crosslens.v1.jobs_pb2_grpc import add_JobServiceServicer_to_server
from crosslens.v1.search_pb2_grpc import add_SearchServiceServicer_to_server
from crosslens.wiring.service import Context, Service
from crosslens_gateway.servicers.items import ItemServicer
from crosslens_gateway.servicers.jobs import JobServicer
from crosslens_gateway.servicers.relay import Relay
from crosslens_gateway.servicers.search import SearchServicer


class GatewayService(Service):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.servicers: dict[str, Any] = {
            "SearchService": SearchServicer(context),
            "ItemService": ItemServicer(context, confined=False),
            "CollectionService": Relay(context.peers.collections),
            "JobService": JobServicer(context.peers, confined=False),
        }

    def register(self, server: grpc.Server) -> None:
        add_SearchServiceServicer_to_server(self.servicers["SearchService"], server)
        add_ItemServiceServicer_to_server(self.servicers["ItemService"], server)
        add_CollectionServiceServicer_to_server(self.servicers["CollectionService"], server)
        add_JobServiceServicer_to_server(self.servicers["JobService"], server)
