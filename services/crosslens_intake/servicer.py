"""The intake service's gRPC servicer."""

from grpc import ServicerContext

from crosslens.internal.v1.intake_pb2 import PutOrder
from crosslens.internal.v1.intake_pb2_grpc import IntakeServiceServicer
from crosslens.internal.v1.ledger_pb2 import IngestOrder
from crosslens.v1.items_pb2 import WriteItemsResponse
from crosslens.v1.jobs_pb2 import Job
from crosslens.wiring.service import Context
from crosslens_intake.orders import check_order
from crosslens_intake.uploads import put_items


class IntakeServicer(IntakeServiceServicer):
    def __init__(self, context: Context) -> None:
        self._context = context

    def Ingest(self, order: IngestOrder, context: ServicerContext) -> Job:
        check_order(self._context, order)
        return self._context.peers.ledger.StartJob(order)

    def PutItems(self, order: PutOrder, context: ServicerContext) -> WriteItemsResponse:
        return put_items(self._context, order)
