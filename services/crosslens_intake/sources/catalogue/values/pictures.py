"""The pictures that a cell names, as URIs."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote, unquote

from crosslens.fields import Value
from crosslens_intake.sources.catalogue.rows import BadRowError, quoted

_SUFFIX = r"\.(?:jpe?g|jfif|png|gif|webp|avif|hei[cf]|tiff?|bmp|jxl|svg)"
_PICTURE = re.compile(rf"{_SUFFIX}(?:[?#]\S*)?$", re.IGNORECASE)
_URL = re.compile(r"https?://", re.IGNORECASE)
_FILE_URI = re.compile(r"file://(?:localhost)?(?:/(?=[a-z]:))?", re.IGNORECASE)
_ANY_SEPARATOR = re.compile(r"[|;,\r\n ]")
_CERTAIN_SEPARATOR = re.compile(r"[|\r\n]| (?=https?://)", re.IGNORECASE)
_POSSIBLE_SEPARATOR = re.compile(r"([,;])")
_LONGEST = 4096
_MOST_PIECES = 1000
_LOCATION_KEYS = ("src", "url", "path")


def looks_like_picture(value: Value) -> bool:
    if isinstance(value, list) and value:
        return looks_like_picture(value[0])
    return isinstance(value, str) and bool(_PICTURE.search(value[-_LONGEST:].strip()))


def picture_uris(value: Value, folder: str) -> Iterator[str]:
    """The pictures in a cell. Relative paths start from `folder`."""
    if isinstance(value, str):
        for location in _split(value, folder):
            yield _uri(location, folder)
    elif isinstance(value, Mapping) and (key := next((key for key in _LOCATION_KEYS if key in value), None)):
        yield from picture_uris(value[key], folder)
    elif isinstance(value, Sequence):
        for element in value:
            yield from picture_uris(element, folder)
    elif value is not None:
        raise BadRowError(f"the picture {quoted(value)} is not a path or a URL")


def _split(cell: str, folder: str) -> list[str]:
    cell = cell.replace("\0", "").strip()
    if cell.startswith("data:"):
        raise BadRowError("the picture is embedded as data; save it as a file and give its path")
    if not _ANY_SEPARATOR.search(cell):
        return [cell] if cell else []
    if cell.startswith(('["', "['")) and cell.endswith("]"):  # a list, as JSON or pandas writes it into a cell
        return [location for _, location in re.findall(r"""(["'])(.+?)\1""", cell)]
    if len(_POSSIBLE_SEPARATOR.findall(cell)) > _MOST_PIECES:
        raise BadRowError(f"a cell names more than {_MOST_PIECES:,} pictures; check that the column holds paths")
    parts = (part.strip(" \t,;") for part in _CERTAIN_SEPARATOR.split(cell))
    return [location for part in parts if part for location in _split_at_commas(part, folder)]


def _split_at_commas(text: str, folder: str) -> list[str]:
    """Names and URLs may hold commas and semicolons, so one separates only where a picture ends or a URL starts."""
    first, *rest = _POSSIBLE_SEPARATOR.split(text)
    if rest and not _URL.match(text) and Path(_absolute(text, folder)).is_file():
        return [text]
    locations = [first]
    for separator, piece in zip(rest[::2], rest[1::2], strict=True):
        if _ends(locations[-1].strip(), piece):
            locations.append(piece)
        else:
            locations[-1] += separator + piece
    return [stripped for location in locations if (stripped := location.strip(" \t,;"))]


def _ends(location: str, following: str) -> bool:
    if not _URL.match(location):
        return bool(_URL.match(following.strip())) or looks_like_picture(location)
    if _URL.match(following.strip()) or following.startswith(" "):
        return True
    return "?" not in location and looks_like_picture(location) and looks_like_picture(following)


def _uri(location: str, folder: str) -> str:
    if len(location) > _LONGEST:
        raise BadRowError(f"the picture {quoted(location)} has over {_LONGEST:,} characters; give a path or a URL")
    if _URL.match(location):
        return location
    if prefix := _FILE_URI.match(location):
        location = unquote(location[prefix.end() :])
    parent, slash, name = location.replace("\\", "/").rpartition("/")
    try:
        if name in ("", ".", ".."):
            return Path(_absolute(location, folder)).as_uri()
        return _folder_uri(parent + slash, folder) + quote(os.fsencode(name))
    except ValueError:
        raise BadRowError(f"the picture {quoted(location)} cannot be a file name on this system") from None


@lru_cache(maxsize=1024)
def _folder_uri(parent: str, folder: str) -> str:
    """Pictures share a few folders, and making a `Path` for each picture would cost more than the rest of its row."""
    return Path(_absolute(parent, folder)).as_uri().removesuffix("/") + "/"


def _absolute(location: str, folder: str) -> str:
    path = location.replace("\\", "/")
    return os.path.normpath(Path(folder, Path(path).expanduser() if path.startswith("~/") else path))
