"""The lines of a text file, with a bound on their length."""

from collections.abc import Generator
from pathlib import Path

from crosslens_intake.sources.catalogue.rows import cannot_read, refusal

LONGEST_ROW = 1_000_000
"""In characters."""
NOT_UTF8 = 'this is not UTF-8 text; save it again as UTF-8 (in Excel, "CSV UTF-8")'


def read_lines(path: Path) -> Generator[str]:
    """Each line, ended by `\\n` whichever line end the file uses."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(lambda: file.readline(LONGEST_ROW + 1), ""), 1):
                if len(line) > LONGEST_ROW:
                    raise refusal(path, f"line {number} is over the limit of {LONGEST_ROW:,} characters; shorten it")
                yield line
    except UnicodeDecodeError:
        raise refusal(path, NOT_UTF8) from None
    except OSError as error:
        raise cannot_read(path, error) from None
