"""The ledger and a real Edge shard, driven as the services drive them."""

from functools import partial
from pathlib import Path

import numpy as np

from crosslens.fields import to_struct
from crosslens.internal.v1.records_pb2 import Record
from crosslens.tensors import pack_all
from crosslens_index.applying import apply
from crosslens_index.ledger import collections
from crosslens_index.ledger.database import Database
from crosslens_index.ledger.work import batches
from crosslens_index.ledger.writes import Writes
from crosslens_index.stores.contract import Space
from crosslens_index.stores.edge import EdgeStore

SPACE = Space("semantic.text@1", 2)


class Index:
    """An item's title is a number, and its vector holds that number, so the shard shows which revision it has."""

    def __init__(self, url, store, name="shop"):
        self.database, self.store = Database(url), store
        with self.database.write() as db:
            self.id = collections.get_or_create(db, name).id

    @classmethod
    def at(cls, folder):
        return cls(f"sqlite:///{folder}/ledger", EdgeStore(Path(folder)))

    def write(self, change):
        def work(db):
            change(writes := Writes(db, self.id))
            writes.save()

        self.database.write_rows(work)

    def put(self, item, number):
        self.write(lambda writes: writes.put([Record(id=item, fields=to_struct({"title": str(number)}))]))

    def claim(self, lease_seconds=60):
        claimed = self.database.write_rows(lambda db: list(batches.claim(db, lease_seconds, in_flight=3)))
        for item in (item for batch in claimed for item in batch.items):
            item.parts.add(vectors=pack_all({SPACE.name: np.array([int(item.record.fields["title"]), 0], np.float32)}))
        return claimed

    def apply(self, batch):
        self.database.write_rows(partial(apply, store=self.store, batch=batch))

    def shard(self):
        return {match.item: match.score for match in self.store.nearest(self.id, SPACE, np.array([1.0, 0]), 99)}

    def close(self):
        self.store.close()
        self.database.close()
