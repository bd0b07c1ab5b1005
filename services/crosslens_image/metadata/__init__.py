"""A photo's fields, from its own metadata and its sidecars."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING

from crosslens_image.metadata import exif, iptc, takeout, xmp
from crosslens_image.metadata.containers import embedded
from crosslens_image.metadata.containers.blocks import MOST_BYTES
from crosslens_image.metadata.facts import Facts, names

if TYPE_CHECKING:  # It imports protobuf, which a decoder process does without.
    from crosslens.fields import Value

_SAME_PLACE_DEGREES = 0.05


def describe(data: bytes, sidecars: Sequence[bytes] = ()) -> dict[str, Value]:
    """The fields that are known. Each sidecar is XMP or Google Takeout's JSON, and a later one wins."""
    blocks = embedded(data)
    camera = exif.read(blocks)
    known = reduce(_overlay, (camera, iptc.read(blocks.iptc), xmp.read(blocks.xmp[:MOST_BYTES])))
    known = replace(known, taken=camera.taken or known.taken)  # The copies in IPTC and XMP often lack the time of day.
    known = reduce(_overlay, map(_read_sidecar, sidecars), known)
    width, height = blocks.size if min(blocks.size) > 0 else (0, 0)
    turned = 5 <= blocks.orientation <= 8
    return fields_of(known, height, width) if turned else fields_of(known, width, height)


def fields_of(known: Facts, width: int, height: int) -> dict[str, Value]:
    known = _with_place(known)
    fields: dict[str, Value] = {
        "date": known.taken or known.digitised or known.taken_utc,
        "camera": known.camera,
        "location": {"lat": known.location[0], "lon": known.location[1]} if known.location else None,
        "width": width,
        "height": height,
        "title": known.title,
        "description": known.description,
        "keywords": list(known.keywords),
        "people": list(known.people),
        "town": known.town,
        "region": known.region,
        "country": known.country,
    }
    return {name: value for name, value in fields.items() if value}


def _read_sidecar(sidecar: bytes) -> Facts:
    sidecar = sidecar[:MOST_BYTES]
    is_json = sidecar[:1024].removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{")
    return takeout.read(sidecar) if is_json else xmp.read(sidecar)


def _overlay(under: Facts, over: Facts) -> Facts:
    if under.location and over.location and math.dist(under.location, over.location) > _SAME_PLACE_DEGREES:
        under = replace(under, town="", region="", country="")
    over = replace(over, keywords=names(under.keywords + over.keywords), people=names(under.people + over.people))
    return replace(under, **{name: value for name, value in vars(over).items() if value})


def _with_place(known: Facts) -> Facts:
    """Names that the photographer gave are kept."""
    if not known.location:
        return known
    from crosslens_image.metadata.gazetteer import nearest_town  # Only it needs NumPy.

    town, region, country = nearest_town(*known.location) or ("", "", "")
    return replace(known, town=known.town or town, region=known.region or region, country=known.country or country)
