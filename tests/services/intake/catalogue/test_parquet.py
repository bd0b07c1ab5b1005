import io

import numpy as np
import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from crosslens.errors import InvalidArgumentError
from crosslens_intake.sources.catalogue.formats import parquet


def parquet_of(**columns):
    write_parquet(Table.from_pydict(columns), buffer := io.BytesIO())
    return buffer.getvalue()


def texts(*values):
    return Array(values, DataType.string())


def test_values_become_fields(read):
    content = parquet_of(
        id=texts("007", "8"),
        price=Array(np.array([19.99, np.nan], np.float32)),
        serial=Array([2**60, 5], DataType.int64()),
        added=texts("2024-01-31", None).cast(DataType.date32()),
        blob=Array([b"\xff\xd8", None], DataType.binary()),
        __index_level_0__=Array([0, 1], DataType.int64()),
    )
    result = read(content, "shop.parquet")
    assert result.items == {"007": {"price": 19.99, "serial": str(2**60), "added": "2024-01-31"}, "8": {"serial": 5}}
    assert 'binary data in "blob" is left out' in result.notices[1]


def test_too_many_rows_are_refused(read, monkeypatch):
    monkeypatch.setattr(parquet, "MOST_ROWS", 2)
    with pytest.raises(InvalidArgumentError, match="up to 2 rows"):
        read(parquet_of(title=texts("a", "b", "c")), "shop.parquet")


@pytest.mark.parametrize("content", [b"", b"PAR1 cut short", b"PAR1 nothing between PAR1"])
def test_damaged_file_is_refused(read, content):
    with pytest.raises(InvalidArgumentError, match="Parquet"):
        read(content, "shop.parquet")
