"""The sources that a collection remembers."""

from pathlib import PurePath

from sqlalchemy import Connection, delete, insert, select

from crosslens import limits
from crosslens.errors import InvalidArgumentError
from crosslens.v1.collections_pb2 import Source
from crosslens.v1.jobs_pb2 import IngestRequest
from crosslens_index.ledger.tables import sources


def of(db: Connection, collection_id: str) -> list[Source]:
    query = select(sources.c.source).where(sources.c.collection_id == collection_id).order_by(sources.c.location)
    return list(map(Source.FromString, db.scalars(query)))


def remember(db: Connection, collection_id: str, request: IngestRequest) -> None:
    known = {source.location: source for source in of(db, collection_id)}
    if request.moved_from:
        _relocate(db, collection_id, known, request.moved_from, request.sources[0])
    for location in request.sources:
        old = Source() if request.forget else known.get(location, Source())
        exclude = dict.fromkeys([*old.exclude, *request.exclude])
        if len(exclude) > limits.EXCLUDE_PATTERNS:
            raise InvalidArgumentError("exclude", f"a source may have up to {limits.EXCLUDE_PATTERNS:,} patterns")
        save(db, collection_id, Source(location=location, exclude=exclude, columns=request.columns or old.columns))


def save(db: Connection, collection_id: str, source: Source) -> None:
    _remove(db, collection_id, source.location)
    row = {"collection_id": collection_id, "location": source.location, "source": source.SerializeToString()}
    db.execute(insert(sources), row)


def _relocate(db: Connection, collection_id: str, known: dict[str, Source], old: str, new: str) -> None:
    """Sources inside the one that moved go with it."""
    moved = [location for location in known if PurePath(location).is_relative_to(old)]
    if not moved:
        raise InvalidArgumentError("moved_from", f'"{old}" is not a source; there are: {", ".join(known) or "none"}')
    for location in moved:
        _remove(db, collection_id, location)
    for source in [known.pop(location) for location in moved]:
        source.location = str(new / PurePath(source.location).relative_to(old))
        known[source.location] = source
        save(db, collection_id, source)


def _remove(db: Connection, collection_id: str, location: str) -> None:
    db.execute(delete(sources).where(sources.c.collection_id == collection_id, sources.c.location == location))
