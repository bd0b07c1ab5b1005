"""Column types that behave alike in SQLite and PostgreSQL."""

import sqlalchemy as sa


class _WithoutNul(sa.TypeDecorator[str]):
    """PostgreSQL takes no NUL. No id or name has one, but a message or a search may."""

    impl, cache_ok = sa.Text, True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and value.replace("\0", "␀")


Text = sa.Text().with_variant(_WithoutNul(collation="C"), "postgresql")
# SQLite counts rows by itself only in a column of type INTEGER.
Serial = sa.BigInteger().with_variant(sa.Integer, "sqlite")
