"""The first format."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "collections",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("settings", sa.LargeBinary(), nullable=False),
        sa.Column("generation", sa.BigInteger(), nullable=False),
        sa.Column("searchable", sa.BigInteger(), nullable=False),
        sa.Column("create_time", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("name"),
    )
    op.create_table(
        "items",
        sa.Column("collection_id", TEXT, nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("record", sa.LargeBinary(), nullable=True),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("content_revision", sa.BigInteger(), nullable=False),
        sa.Column("indexed_revision", sa.BigInteger(), nullable=False),
        sa.Column("searchable", sa.Boolean(), nullable=False),
        sa.Column("errors", sa.JSON(), nullable=False),
        sa.Column("update_time", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["collection_id"], ["collections.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("collection_id", "id"),
    )
    pending, faulty = sa.text("indexed_revision < revision"), sa.text("json_array_length(errors) > 0")
    op.create_index("ix_items_pending", "items", ["collection_id"], sqlite_where=pending, postgresql_where=pending)
    op.create_index("ix_items_faulty", "items", ["collection_id", "id"], sqlite_where=faulty, postgresql_where=faulty)
    op.create_table(
        "receipts",
        sa.Column("collection_id", TEXT, sa.ForeignKey("collections.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("key", TEXT, primary_key=True),
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("time", sa.Double(), nullable=False, index=True),
    )
    op.create_table(
        "jobs",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("collection_id", TEXT, nullable=False),
        sa.Column("request", sa.LargeBinary(), nullable=False),
        sa.Column("state", sa.Integer(), nullable=False),
        sa.Column("reading", sa.Boolean(), nullable=False),
        sa.Column("building", sa.Boolean(), nullable=False),
        sa.Column("called_off", sa.Boolean(), nullable=False),
        sa.Column("refreshed_to", TEXT),
        sa.Column("training", TEXT, nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("lease", sa.Double(), nullable=False),
        sa.Column("notices", sa.JSON(), nullable=False),
        sa.Column("added", sa.Integer(), nullable=False),
        sa.Column("updated", sa.Integer(), nullable=False),
        sa.Column("unchanged", sa.Integer(), nullable=False),
        sa.Column("removed", sa.Integer(), nullable=False),
        sa.Column("skipped", sa.Integer(), nullable=False),
        sa.Column("failed", sa.Integer(), nullable=False),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.Column("finished", sa.Integer(), nullable=False),
        sa.Column("unconfirmed_removals", sa.Integer(), nullable=False),
        sa.Column("finished_before", sa.Integer(), nullable=False),
        sa.Column("start_time", sa.Double(), nullable=False),
        sa.Column("create_time", sa.Double(), nullable=False),
        sa.Column("end_time", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(["collection_id"], ["collections.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "sources",
        sa.Column("collection_id", TEXT, nullable=False),
        sa.Column("location", TEXT, nullable=False),
        sa.Column("source", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["collection_id"], ["collections.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("collection_id", "location"),
    )
    op.create_table(
        "batches",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("collection_id", TEXT, nullable=False),
        sa.Column("job_id", SERIAL, nullable=True),
        sa.Column("lane", TEXT, nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("entries", sa.JSON(), nullable=False),
        sa.Column("counted", sa.Boolean(), nullable=False),
        sa.Column("lease", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["collection_id"], ["collections.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_batches_job_id"), "batches", ["job_id"], unique=False)
    op.create_index("ix_batches_lane", "batches", ["lane", "id"], unique=False)
    op.create_table(
        "failures",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("job_id", SERIAL, nullable=False),
        sa.Column("source", TEXT, nullable=False),
        sa.Column("reason", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_failures_job_id"), "failures", ["job_id"], unique=False)
    op.create_table(
        "keys",
        sa.Column("name", TEXT, primary_key=True),
        sa.Column("digest", TEXT, nullable=False, unique=True),
        sa.Column("key", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "contents",
        sa.Column("collection_id", TEXT, sa.ForeignKey("collections.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("item_id", TEXT, primary_key=True),
        sa.Column("digest", TEXT, primary_key=True),
    )
    op.create_index("ix_contents_digest", "contents", ["collection_id", "digest"])
    op.create_table(
        "labels",
        sa.Column("collection_id", TEXT, sa.ForeignKey("collections.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("digest", TEXT, primary_key=True),
        sa.Column("item_id", TEXT, nullable=False),
        sa.Column("patches", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "concept_labels",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("collection_id", TEXT, sa.ForeignKey("collections.id", ondelete="CASCADE"), nullable=False),
        sa.Column("concept", TEXT, nullable=False),
        sa.Column("item_id", TEXT, nullable=False),
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("verdict", sa.Boolean(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_concept_labels_concept", "concept_labels", ["collection_id", "concept"])
    op.create_index("ix_concept_labels_item", "concept_labels", ["collection_id", "item_id"])
    op.create_table(
        "dismissals",
        sa.Column("collection_id", TEXT, sa.ForeignKey("collections.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("dismissal", sa.LargeBinary()),
    )
    op.create_table(
        "vocabulary",
        sa.Column("collection_id", TEXT, sa.ForeignKey("collections.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("word", TEXT, primary_key=True),
        sa.Column("uses", sa.BigInteger(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "changes",
        sa.Column("collection_id", TEXT, sa.ForeignKey("collections.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("generation", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("item_ids", sa.JSON(), nullable=False),
        sa.Column("words", sa.JSON(), nullable=False),
    )
