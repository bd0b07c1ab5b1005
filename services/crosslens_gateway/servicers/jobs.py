"""The public job methods. Intake starts a job, and the index answers the rest."""

from crosslens.internal.v1.ledger_pb2 import IngestOrder
from crosslens.v1.jobs_pb2 import IngestRequest, Job
from crosslens.wiring.rpc.peers import Peers
from crosslens_gateway.servicers.relay import Relay


class JobServicer(Relay):
    def __init__(self, peers: Peers, *, confined: bool) -> None:
        super().__init__(peers.jobs)
        self._intake, self._confined = peers.intake, confined

    def Ingest(self, request: IngestRequest, context: object) -> Job:
        return self._intake.Ingest(IngestOrder(request=request, confined=self._confined))
