"""What the index's servicers and tasks share."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from crosslens import limits, names
from crosslens.errors import ResourceExhaustedError, UnavailableError
from crosslens.settings import DEFAULT_COLLECTION
from crosslens.wiring.queues import DISPATCH
from crosslens.wiring.service import Context
from crosslens_index.ledger import collections
from crosslens_index.ledger.collections import AnyRow
from crosslens_index.ledger.database import Database
from crosslens_index.stores.contract import VectorStore

# Qdrant writes through memory maps, so a disk that is quite full would kill the process.
_RESERVE_BYTES = 128 * limits.MEGABYTE


@dataclass(frozen=True)
class State:
    context: Context
    database: Database
    store: VectorStore

    def collection(self, resource_name: str, field: str, *, create: bool = False) -> AnyRow:
        """A collection's row. The default collection is made by its first use of any kind."""
        name = names.parse_collection(resource_name, field)
        with self.database.read() as db:
            row = collections.find(db, name) if create or name == DEFAULT_COLLECTION else collections.get(db, name)
        if row:
            return row
        with self.database.write() as db:
            return collections.get_or_create(db, name)

    def obstacle(self, share: float = 1) -> str:
        """Why no work can be taken on, if the disk has less than this share of the reserve left."""
        home = self.context.settings.home
        if shutil.disk_usage(home).free >= share * _RESERVE_BYTES:
            return ""
        return f"the disk of {home} is full: Crosslens needs {_RESERVE_BYTES // limits.MEGABYTE} MB free. Make room"

    def check_room(self, share: float = 1) -> None:
        if obstacle := self.obstacle(share):
            raise ResourceExhaustedError(obstacle)

    def announce(self, released: Iterable[str] = ()) -> None:
        """After a commit: delete the blobs that it released, and hint that there may be work to hand out."""
        with suppress(UnavailableError):  # The write stands. The sweep finds its work, and `check` its blobs.
            for key in released:
                self.context.blobs.delete(key)
            self.context.queues.send(DISPATCH)
