"""The words that a collection has ever had, for mending and completing queries. Counts only grow."""

import heapq
from bisect import bisect_left
from collections.abc import Mapping

from sqlalchemy import Connection, bindparam, select
from sqlalchemy.dialects import postgresql, sqlite

from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens_index.ledger.changes import Changes
from crosslens_index.ledger.keeping import Keeper
from crosslens_index.ledger.tables import vocabulary

_SHORT = 4
_TWO_EDITS_FROM = 8
_OURS = vocabulary.c.collection_id == bindparam("id")
_ALL = select(vocabulary.c.word, vocabulary.c.uses).where(_OURS)
_LISTED = _ALL.where(vocabulary.c.word.in_(bindparam("words", expanding=True)))
_MOST_MENDED = 10_000

_Words = tuple[list[str], dict[str, int]]
"""The words in order, and the uses of each."""


def add(db: Connection, collection_id: str, counts: Mapping[str, int]) -> None:
    if counts:
        insert = (sqlite if db.dialect.name == "sqlite" else postgresql).insert(vocabulary)
        more = {"uses": vocabulary.c.uses + insert.excluded.uses}
        rows = [{"collection_id": collection_id, "word": word, "uses": uses} for word, uses in sorted(counts.items())]
        db.execute(insert.on_conflict_do_update(index_elements=["collection_id", "word"], set_=more), rows)


class Vocabularies:
    """Keeps a collection's words in memory."""

    def __init__(self) -> None:
        self._kept = Keeper[_Words](16)

    def closest(self, db: Connection, settings: CollectionSettings, word: str, limit: int) -> list[str]:
        """The nearest, then commonest, within one edit, or two for a long word."""
        if limit == 1 and db.scalar(_LISTED, {"id": settings.id, "words": [word]}):
            return [word]
        known, uses = self._words(db, settings)
        near = _near(word, known)
        return heapq.nsmallest(limit, near, key=lambda other: (near[other], -uses[other], other))

    def completions(self, db: Connection, settings: CollectionSettings, prefix: str, limit: int) -> list[str]:
        """The commonest first."""
        known, uses = self._words(db, settings)
        starting = known[bisect_left(known, prefix) : bisect_left(known, prefix + "\U0010ffff")]
        return heapq.nlargest(limit, starting, key=uses.__getitem__)

    def _words(self, db: Connection, settings: CollectionSettings) -> _Words:
        def make() -> _Words:
            uses = dict(db.execute(_ALL, {"id": settings.id}).all())
            return sorted(uses), uses

        def mend(kept: _Words, changes: Changes) -> _Words | None:
            if len(changes.words) > _MOST_MENDED:
                return None
            known, uses = kept
            changed = dict(db.execute(_LISTED, {"id": settings.id, "words": list(changes.words)}).all())
            new = [word for word in changed if word not in uses]
            uses.update(changed)  # In place, which is safe for those who are reading it, since no word goes.
            return sorted([*known, *new]) if new else known, uses

        return self._kept.get(db, settings, "words", make, mend)


def _near(word: str, known: list[str]) -> dict[str, int]:
    """The words within reach, and their distances. Swapping two neighbouring letters is one edit."""
    from rapidfuzz import distance, process  # Only a mistyped query pays for the import.

    edits = 2 if len(word) >= _TWO_EDITS_FROM else 1
    near = process.extract(word, known, scorer=distance.OSA.distance, score_cutoff=edits, limit=None)
    return {other: int(count) for other, count, _ in near if _is_a_likely_slip(word, other)}


def _is_a_likely_slip(typed: str, meant: str) -> bool:
    """People seldom miss the first letter, and a short word with one letter changed is usually another word."""
    if sorted(typed) == sorted(meant):
        return True
    return typed[0] == meant[0] and not len(typed) == len(meant) <= _SHORT
