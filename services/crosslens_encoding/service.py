"""Puts the encoding service together."""

from functools import partial

import grpc

from crosslens.internal.v1.encoding_pb2_grpc import add_EncodingServiceServicer_to_server
from crosslens.wiring.pipeline import ENCODING
from crosslens.wiring.service import Service, Tasks
from crosslens_encoding.servicer import EncodingServicer
from crosslens_encoding.vectors import encode_batch


class EncodingService(Service):
    def register(self, server: grpc.Server) -> None:
        add_EncodingServiceServicer_to_server(EncodingServicer(self.context.peers), server)

    def tasks(self) -> Tasks:
        return {ENCODING: partial(self.context.pipeline.run, ENCODING, encode_batch)}
