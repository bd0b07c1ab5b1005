"""Damaged files, as the libraries that are written in Rust report them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from crosslens.errors import InvalidArgumentError
from crosslens_intake.sources.catalogue.rows import cannot_read, refusal


@contextmanager
def refusing_damage(path: Path, kind: str) -> Iterator[None]:
    """A panic is no `Exception`, and its class cannot be imported."""
    try:
        yield
    except InvalidArgumentError:
        raise
    except BaseException as error:
        if isinstance(error, OSError) and error.strerror:
            raise cannot_read(path, error) from None
        if isinstance(error, Exception) or type(error).__name__ == "PanicException":
            raise refusal(path, f"cannot be read as {kind} ({error}); save it again, or save it as CSV") from None
        raise
