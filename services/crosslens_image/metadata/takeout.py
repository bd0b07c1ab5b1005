"""The JSON file that Google Takeout writes beside each photo. Its `title` is only the file's name."""

import json
from datetime import datetime, timedelta

from crosslens_image.metadata import facts


def read(sidecar: bytes) -> facts.Facts:
    try:
        record = json.loads(sidecar)
    except ValueError, RecursionError:
        return facts.Facts()
    people = _member(record, "people")
    return facts.Facts(
        taken_utc=_time(_member(_member(record, "photoTakenTime"), "timestamp")),
        location=_location(_member(record, "geoData")) or _location(_member(record, "geoDataExif")),
        description=facts.caption(_text(record, "description")),
        people=facts.names(_text(person, "name") for person in people) if isinstance(people, list) else (),
    )


def _member(record: object, name: str) -> object:
    return record.get(name) if isinstance(record, dict) else None


def _text(record: object, name: str) -> str:
    return text if isinstance(text := _member(record, name), str) else ""


def _time(seconds: object) -> str:
    try:
        return facts.local_time((datetime(1970, 1, 1) + timedelta(seconds=int(str(seconds)))).isoformat())
    except ValueError, OverflowError:
        return ""


def _location(record: object) -> tuple[float, float] | None:
    latitude, longitude = _member(record, "latitude"), _member(record, "longitude")
    if isinstance(latitude, int | float) and isinstance(longitude, int | float):
        return facts.coordinates(latitude, longitude)
    return None
