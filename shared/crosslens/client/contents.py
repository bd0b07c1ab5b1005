"""Items and files, from what a caller has at hand."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from crosslens.fields import Fields, to_struct
from crosslens.locations import is_url
from crosslens.v1.items_pb2 import Item, Picture, Vector

type PictureFile = bytes | str | os.PathLike[str]
"""A picture file's bytes, or its path on this machine. Either way the bytes are sent. An item may also have a URL."""
type Vectors = Mapping[str, Iterable[float]]
"""Your own vectors, by name."""


def new_item(
    id: str | int,
    fields: Fields | None = None,
    pictures: PictureFile | Iterable[PictureFile] = (),
    *,
    vectors: Vectors | None = None,
    recording: PictureFile = b"",
) -> Item:
    files = [pictures] if isinstance(pictures, bytes | str | os.PathLike) else pictures
    return Item(
        id=str(id),
        fields=to_struct(fields or {}),
        pictures=map(_picture, files),
        vectors=as_vectors(vectors or {}),
        recording=Picture(data=bytes_of(recording)) if recording else None,
    )


def _picture(file: PictureFile) -> Picture:
    return Picture(url=file) if isinstance(file, str) and is_url(file) else Picture(data=bytes_of(file))


def as_vectors(vectors: Vectors) -> dict[str, Vector]:
    # An array's own list is made in a tenth of the time that reading it number by number takes.
    return {name: Vector(values=v.tolist() if hasattr(v, "tolist") else v) for name, v in vectors.items()}


def bytes_of(picture: PictureFile) -> bytes:
    return picture if isinstance(picture, bytes) else Path(picture).expanduser().read_bytes()


def location_of(source: str | os.PathLike[str]) -> str:
    """A URL as it is, and a path made absolute."""
    return source if isinstance(source, str) and is_url(source) else str(Path(source).expanduser().absolute())
