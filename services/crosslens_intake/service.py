"""Puts the intake service together."""

import logging
import threading
from functools import partial

import grpc

from crosslens.internal.v1.intake_pb2_grpc import add_IntakeServiceServicer_to_server
from crosslens.wiring.queues import DISPATCH
from crosslens.wiring.service import Context, Service, Tasks
from crosslens_intake import tasks
from crosslens_intake.servicer import IntakeServicer

logger = logging.getLogger(__name__)

_SWEEP_SECONDS = 2


class IntakeService(Service):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._stopping = threading.Event()

    def register(self, server: grpc.Server) -> None:
        add_IntakeServiceServicer_to_server(IntakeServicer(self.context), server)

    def tasks(self) -> Tasks:
        return {
            DISPATCH: partial(tasks.dispatch, self.context),
            tasks.READ: partial(tasks.read, self.context, self._stopping),
        }

    def start_working(self) -> None:
        threading.Thread(target=self._sweep, name="sweep", daemon=True).start()

    def stop_working(self) -> None:
        self._stopping.set()

    def _sweep(self) -> None:
        """The queue is only a hint. This finds the work whose hint was lost, or whose lease has lapsed."""
        while True:
            try:
                tasks.dispatch(self.context)
            except Exception:
                logger.exception("the sweep failed")
            if self._stopping.wait(_SWEEP_SECONDS):
                return
