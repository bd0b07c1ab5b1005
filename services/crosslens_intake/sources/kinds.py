"""Tells what kind of source a path is, and picks its reader."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from crosslens.errors import InvalidArgumentError
from crosslens_intake.sources.catalogue.reader import SUFFIXES, read_catalogue
from crosslens_intake.sources.findings import Finding
from crosslens_intake.sources.folder import PICTURE_SUFFIXES, picture_entry, read_folder


def resolve_source(source: str, field: str) -> Path:
    """The one spelling of a source's path, so that it is the same source however it was typed."""
    if "\0" in source or not Path(source).is_absolute():
        raise InvalidArgumentError(field, f'"{source}" is not an absolute path')
    try:
        path = Path(source).resolve(strict=True)
    except OSError as error:
        raise InvalidArgumentError(field, f'"{source}" cannot be read: {error.strerror}') from None
    if not (path.is_dir() or (path.is_file() and path.suffix.lower() in PICTURE_SUFFIXES | SUFFIXES)):
        catalogues = ", ".join(sorted(SUFFIXES))
        raise InvalidArgumentError(field, f'"{source}" is not a folder, a picture or a catalogue ({catalogues})')
    return path


def read_source(path: Path, columns: Mapping[str, str]) -> Iterator[Finding]:
    if path.is_dir():
        return read_folder(path)
    if path.suffix.lower() in SUFFIXES:
        return read_catalogue(path, columns)
    return iter([picture_entry(path)])
