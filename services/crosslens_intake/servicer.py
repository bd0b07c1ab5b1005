"""The intake service's gRPC servicer."""

from google.protobuf.empty_pb2 import Empty
from grpc import ServicerContext

from crosslens import names
from crosslens.errors import InvalidArgumentError
from crosslens.internal.v1.intake_pb2 import PutOrder
from crosslens.internal.v1.intake_pb2_grpc import IntakeServiceServicer
from crosslens.internal.v1.ledger_pb2 import IngestOrder
from crosslens.locations import printable
from crosslens.signals import check_signals
from crosslens.v1.jobs_pb2 import Job
from crosslens.wiring.service import Context
from crosslens_intake.sources.kinds import resolve_source
from crosslens_intake.uploads import put_items


class IntakeServicer(IntakeServiceServicer):
    def __init__(self, context: Context) -> None:
        self._context = context

    def Ingest(self, order: IngestOrder, context: ServicerContext) -> Job:
        request = order.request
        names.parse_collection(request.collection, "collection")
        check_signals(request.signals)
        if not request.sources:
            raise InvalidArgumentError("sources", "name at least one folder or catalogue")
        paths = [resolve_source(source, f"sources[{n}]") for n, source in enumerate(request.sources)]
        request.sources[:] = dict.fromkeys(map(printable, paths))
        return self._context.peers.jobs.Ingest(request)

    def PutItems(self, order: PutOrder, context: ServicerContext) -> Empty:
        put_items(self._context, order.request)
        return Empty()
