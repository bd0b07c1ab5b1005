"""Checks the items of a request before any service works on them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from crosslens import limits, names
from crosslens.errors import InvalidArgumentError
from crosslens.fields import check_fields
from crosslens.locations import is_url
from crosslens.v1.items_pb2 import Item, Patch, Picture, Vector, WriteItemsRequest


def check_writes(request: WriteItemsRequest) -> None:
    if len(request.idempotency_key.encode()) > limits.KEY_BYTES or "\0" in request.idempotency_key:
        raise InvalidArgumentError("idempotency_key", f"it may be up to {limits.KEY_BYTES} bytes long, without a NUL")
    if not (request.items or request.patches or request.deletes):
        raise InvalidArgumentError("items", "give items, patches or deletes")
    if request.items:
        check_items(request.items)
    if request.patches:
        check_patches(request.patches)
    if request.deletes:
        check_ids(request.deletes, "deletes", distinct=False)


def check_items(items: Sequence[Item]) -> None:
    check_ids([item.id for item in items], "items", ".id")
    for number, item in enumerate(items):
        check_item(item, f"items[{number}]")


def check_patches(patches: Sequence[Patch]) -> None:
    check_ids([patch.id for patch in patches], "patches", ".id")
    for number, patch in enumerate(patches):
        check_fields(patch.fields, f"patches[{number}].fields")
        check_vectors(patch.vectors, f"patches[{number}].vectors")


def check_ids(ids: Sequence[str], field: str, suffix: str = "", *, distinct: bool = True) -> None:
    if not 1 <= len(ids) <= limits.BATCH_ITEMS:
        raise InvalidArgumentError(field, f"a batch has 1 to {limits.BATCH_ITEMS:,} entries, and this has {len(ids):,}")
    first: dict[str, int] = {}
    for number, item_id in enumerate(ids):
        names.check_item_id(item_id, f"{field}[{number}]{suffix}")
        if first.setdefault(item_id, number) != number and distinct:
            raise InvalidArgumentError(
                f"{field}[{number}]{suffix}", f'"{item_id}" is also in {field}[{first[item_id]}]'
            )


def check_same_id(in_body: str, in_name: str, field: str) -> None:
    if in_body and in_body != in_name:
        raise InvalidArgumentError(field, f'"{in_body}" differs from "{in_name}" in the name; leave it out')


def check_item(item: Item, field: str) -> None:
    check_fields(item.fields, f"{field}.fields")
    if len(item.pictures) > limits.PICTURES_PER_ITEM:
        raise InvalidArgumentError(f"{field}.pictures", f"an item may have up to {limits.PICTURES_PER_ITEM} pictures")
    check_vectors(item.vectors, f"{field}.vectors")
    if not (item.fields.fields or item.pictures or item.vectors or item.HasField("recording")):
        raise InvalidArgumentError(field, "an item needs fields, pictures, a recording or vectors")
    if item.HasField("recording"):
        if not (item.recording.data or item.recording.path or (item.recording.name and not item.recording.url)):
            raise InvalidArgumentError(f"{field}.recording", "a recording needs data or a path")
        if item.recording.path:
            _check_picture(item.recording, f"{field}.recording")
    for number, picture in enumerate(item.pictures):
        _check_picture(picture, f"{field}.pictures[{number}]")


def check_vectors(vectors: Mapping[str, Vector], field: str) -> None:
    if len(vectors) > limits.SIGNALS:
        raise InvalidArgumentError(field, f"an item may have up to {limits.SIGNALS}")
    for name, vector in vectors.items():
        check_values(vector.values, f"{field}.{names.check_signal_name(name, field)}")


def check_values(values: Sequence[float], field: str) -> None:
    if len(values) > limits.DIMENSIONS:
        raise InvalidArgumentError(field, f"a vector may have up to {limits.DIMENSIONS:,} numbers")
    if not np.abs(np.array(values)).max(initial=0) <= limits.VECTOR_VALUE:  # NaN fails too.
        raise InvalidArgumentError(
            field, f"each number has to be between -{limits.VECTOR_VALUE:,} and {limits.VECTOR_VALUE:,}"
        )


def _check_picture(picture: Picture, field: str) -> None:
    if picture.path and ("\0" in picture.path or not Path(picture.path).is_absolute()):
        raise InvalidArgumentError(f"{field}.path", f'"{picture.path}" is not an absolute path')
    if picture.url and not (is_url(picture.url) and len(picture.url) <= limits.URL_CHARACTERS):
        raise InvalidArgumentError(f"{field}.url", f'"{picture.url}" is not an http or https address of a usual length')
    if not (picture.data or picture.path or picture.url):
        if not picture.name:
            raise InvalidArgumentError(field, "a picture needs data, a path or a url")
        names.parse_picture(picture.name, f"{field}.name")
