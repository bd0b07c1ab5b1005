"""The ledger's tables. A change here needs a migration, and a test checks that the two agree."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    text,
)

from crosslens_index.ledger.column_types import Serial, Text

metadata = MetaData()


def _collection_id(*, primary_key: bool = False) -> Column[str]:
    parent = ForeignKey("collections.id", ondelete="CASCADE")
    return Column("collection_id", Text, parent, nullable=False, primary_key=primary_key)


collections = Table(
    "collections",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("settings", LargeBinary, nullable=False),
    Column("generation", BigInteger, nullable=False, default=0),
    Column("searchable", BigInteger, nullable=False, default=0),  # how many of its items are
    Column("create_time", Double, nullable=False),
)

sources = Table(
    "sources",
    metadata,
    _collection_id(primary_key=True),
    Column("location", Text, primary_key=True),
    Column("source", LargeBinary, nullable=False),
)

PENDING, FAULTY = text("indexed_revision < revision"), text("json_array_length(errors) > 0")

# A write raises `revision`. It also sets `content_revision` if the item's vectors are then out of date.
# `indexed_revision` is the last revision that Qdrant holds durably.
items = Table(
    "items",
    metadata,
    _collection_id(primary_key=True),
    Column("id", Text, primary_key=True),
    Column("record", LargeBinary),  # null in a tombstone
    Column("revision", BigInteger, nullable=False),
    Column("content_revision", BigInteger, nullable=False),
    Column("indexed_revision", BigInteger, nullable=False),
    Column("searchable", Boolean, nullable=False),
    Column("errors", JSON, nullable=False),
    Column("update_time", Double, nullable=False),
    Index("ix_items_pending", "collection_id", sqlite_where=PENDING, postgresql_where=PENDING),
    Index("ix_items_faulty", "collection_id", "id", sqlite_where=FAULTY, postgresql_where=FAULTY),
)

# Which items have which bytes. A row with an empty item id marks bytes that may be nobody's any more.
contents = Table(
    "contents",
    metadata,
    _collection_id(primary_key=True),
    Column("item_id", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
    Index("ix_contents_digest", "collection_id", "digest"),
)

# What the user gave a file, by its bytes, so that it finds the file again under any name.
labels = Table(
    "labels",
    metadata,
    _collection_id(primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("item_id", Text, nullable=False),
    Column("patches", LargeBinary, nullable=False),
)

vocabulary = Table(
    "vocabulary",
    metadata,
    _collection_id(primary_key=True),
    Column("word", Text, primary_key=True),
    Column("uses", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

# The items and the words that each of a collection's last generations wrote.
changes = Table(
    "changes",
    metadata,
    _collection_id(primary_key=True),
    Column("generation", BigInteger, primary_key=True, autoincrement=False),
    Column("item_ids", JSON, nullable=False),
    Column("words", JSON, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Serial, primary_key=True),
    _collection_id(),
    Column("request", LargeBinary, nullable=False),
    Column("state", Integer, nullable=False),
    Column("reading", Boolean, nullable=False),
    Column("building", Boolean, nullable=False, default=False),  # whether it has signals to build once it is idle
    Column("called_off", Boolean, nullable=False, default=False),  # whether its change of model will not be made
    Column("refreshed_to", Text),  # while it has every item made again, the last id that it has queued
    Column("training", Text, nullable=False, default=""),
    Column("attempt", Integer, nullable=False, default=0),
    Column("lease", Double, nullable=False, default=0),
    Column("notices", JSON, nullable=False),
    *(
        Column(name, Integer, nullable=False, default=0)
        for name in ("added", "updated", "unchanged", "removed", "skipped", "failed", "total", "finished")
    ),
    Column("unconfirmed_removals", Integer, nullable=False, default=0),
    Column("finished_before", Integer, nullable=False, default=0),  # `finished` at `start_time`
    Column("start_time", Double, nullable=False),
    Column("create_time", Double, nullable=False),
    Column("end_time", Double),
    sqlite_autoincrement=True,
)

failures = Table(
    "failures",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("job_id", ForeignKey("jobs.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("source", Text, nullable=False),
    Column("reason", Text, nullable=False),
)

# A row exists until its items are in Qdrant. Each lane works on its oldest few, so no lane starves another.
batches = Table(
    "batches",
    metadata,
    Column("id", Serial, primary_key=True),
    _collection_id(),
    Column("job_id", ForeignKey("jobs.id", ondelete="CASCADE"), index=True),
    Column("lane", Text, nullable=False),
    Column("size", Integer, nullable=False),
    Column("entries", JSON, nullable=False),
    Column("counted", Boolean, nullable=False, default=True),  # whether its items add to its job's counts
    Column("lease", Double, nullable=False, default=0),
    Index("ix_batches_lane", "lane", "id"),
    sqlite_autoincrement=True,
)

# The idempotency keys of the writes that were accepted lately, each with the hash of its write.
receipts = Table(
    "receipts",
    metadata,
    _collection_id(primary_key=True),
    Column("key", Text, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("time", Double, nullable=False, index=True),
)

keys = Table(
    "keys",
    metadata,
    Column("name", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),  # of the secret, which is not kept
    Column("key", LargeBinary, nullable=False),
)

# A label follows a file's bytes, and otherwise its item's id. It outlasts its item.
concept_labels = Table(
    "concept_labels",
    metadata,
    Column("id", Serial, primary_key=True),
    _collection_id(),
    Column("concept", Text, nullable=False),
    Column("item_id", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("verdict", Boolean, nullable=False),
    Index("ix_concept_labels_concept", "collection_id", "concept"),
    Index("ix_concept_labels_item", "collection_id", "item_id"),
    sqlite_autoincrement=True,
)

# Items that are not duplicates of each other. A row outlasts its items.
dismissals = Table(
    "dismissals",
    metadata,
    _collection_id(primary_key=True),
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("dismissal", LargeBinary),  # null once undone, so that its number is never another's
)
