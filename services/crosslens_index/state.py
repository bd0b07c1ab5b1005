"""What the index's servicers and tasks share."""

from collections.abc import Iterable
from dataclasses import dataclass

from crosslens import names
from crosslens.settings import DEFAULT_COLLECTION
from crosslens.wiring.queues import DISPATCH
from crosslens.wiring.service import Context
from crosslens_index.ledger import collections
from crosslens_index.ledger.collections import AnyRow
from crosslens_index.ledger.database import Database
from crosslens_index.stores.contract import VectorStore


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

    def announce(self, released: Iterable[str] = ()) -> None:
        """After a commit: delete the blobs that it released, and hint that there may be work to hand out."""
        for key in released:
            self.context.blobs.delete(key)
        self.context.queues.send(DISPATCH)
