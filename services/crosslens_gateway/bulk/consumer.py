"""Takes tasks from the bulk queues in turn, as fast as the ledger has room for them.

Every gateway may read the same task. Its idempotency key lets only one of them store it.
"""

import logging
import threading
from collections.abc import Callable

from crosslens.errors import CrosslensError, ResourceExhaustedError, UnavailableError
from crosslens.telemetry.work import working
from crosslens.v1.items_pb2 import WriteItemsRequest
from crosslens.wiring.rpc.servers import only_crosslens_errors
from crosslens_gateway.bulk.queues import BulkQueues
from crosslens_gateway.bulk.tasks import TASK, read_task, refusal

logger = logging.getLogger(__name__)

_IDLE_SECONDS, _DOWN_SECONDS = 0.1, 2


class Consumer:
    def __init__(
        self, url: str, write: Callable[[WriteItemsRequest], object], check: Callable[[WriteItemsRequest], object]
    ) -> None:
        """`check` refuses a request's sender while it has no room, without looking at the writes."""
        self.queues, self._write, self._check = BulkQueues(url), write, check
        self._held_up: dict[bytes, WriteItemsRequest] = {}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="bulk", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(_DOWN_SECONDS)

    def _run(self) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            try:
                pause = 0 if sum(map(self._take, self.queues.names())) else _IDLE_SECONDS
            except CrosslensError as error:
                logger.warning("bulk tasks wait, since %s", error)
                pause = _DOWN_SECONDS

    def _take(self, queue: bytes) -> bool:
        """Whether the queue has moved on."""
        request, message = WriteItemsRequest(), None
        try:
            if queue in self._held_up:
                self._check(self._held_up[queue])
                del self._held_up[queue]
            if (message := self.queues.oldest(queue)) is None:
                return False
            with working("bulk", TASK, {}), only_crosslens_errors(TASK):
                request = read_task(message)
                request.sender = request.sender or queue.decode(errors="replace")
                self._write(request)
        except UnavailableError:
            raise
        except ResourceExhaustedError as error:
            if not error.retry_seconds:  # The disk is full.
                raise
            self._held_up.setdefault(queue, WriteItemsRequest(parent=request.parent, sender=request.sender))
            return False
        except CrosslensError as error:
            if message is None:
                raise
            entry = refusal(message, str(error))
            logger.warning('the bulk task "%.256s" is refused, with %s', entry["idempotency_key"], error.status)
            self.queues.remove(queue, message, entry)
            return True
        self.queues.remove(queue, message)
        return True
