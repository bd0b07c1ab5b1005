"""The index's Celery task."""

from crosslens_index import applying
from crosslens_index.state import State


def apply(state: State, key: str) -> None:
    if batch := state.context.pipeline.take(key):
        with state.database.write() as db:
            applying.apply(db, state.store, batch)
        state.announce()
