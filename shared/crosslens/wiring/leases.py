"""Keeps a lease alive while its work is being done, however long that takes."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from crosslens.errors import CrosslensError
from crosslens.internal.v1.ledger_pb2 import RenewRequest
from crosslens.internal.v1.ledger_pb2_grpc import LedgerServiceStub


@contextmanager
def holding(ledger: LedgerServiceStub, lease: RenewRequest, lease_seconds: float) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        while not done.wait(lease_seconds / 3):
            with suppress(CrosslensError):  # At worst the work is done twice.
                ledger.Renew(lease)

    threading.Thread(target=renew, name="lease", daemon=True).start()
    try:
        yield
    finally:
        done.set()
