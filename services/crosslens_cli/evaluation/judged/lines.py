"""The lines of a judged file, each with the place that an error names."""

from collections.abc import Iterator
from pathlib import Path

from crosslens.errors import InvalidArgumentError


def lines_of(path: Path) -> Iterator[tuple[str, str]]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    yield f"{path}, line {number}", line.strip()
    except OSError as error:
        way_out = "A judged folder holds queries.jsonl and qrels.txt"
        raise InvalidArgumentError(str(path), f"it cannot be read: {error.strerror}. {way_out}") from None
    except UnicodeDecodeError:
        raise InvalidArgumentError(str(path), "it is not UTF-8 text; save it as UTF-8") from None
