"""A recording's fields, from its container."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import av

from crosslens.errors import UnreadableFileError
from crosslens.recordings import decoded, open_recording, video_of
from crosslens_image.metadata import facts, fields_of
from crosslens_image.video.display import upright_size
from crosslens_image.video.timeline import duration_of

if TYPE_CHECKING:
    from crosslens.fields import Fields

_ISO_6709 = re.compile(r"([+-]\d{1,2}(?:\.\d+)?)([+-]\d{1,3}(?:\.\d+)?)(?![\d.])")
_MAKERS_PREFIX = re.compile(r"^com\.(apple\.quicktime|android)\.")


def describe(source: Path | bytes) -> Fields:
    """The fields that are known. Only video has a width and a height."""
    with open_recording(source) as container:
        video, sounds = video_of(container), container.streams.audio
        if video is None and not sounds:
            raise UnreadableFileError("has neither video nor sound")
        # Ogg keeps its tags with the stream. Elsewhere a stream's title is a name such as "Stereo".
        tags = sounds[0].metadata if sounds and container.format.name == "ogg" else container.metadata
        known = _read({_MAKERS_PREFIX.sub("", name.lower()): text for name, text in tags.items()})
        first = next(decoded(container, video, av.VideoFrame), None) if video else None
        if first is None and not sounds:
            raise UnreadableFileError("has no frame that can be decoded")
        width, height = upright_size(video, first) if video and first else (0, 0)
    duration = round(duration_of(source), 3)
    return fields_of(known, width, height) | ({"duration": duration} if duration else {})


def _read(tags: dict[str, str]) -> facts.Facts:
    def first(*names: str) -> str:
        return next((tags[name] for name in names if tags.get(name)), "")

    place = _ISO_6709.match(first("location.iso6709", "location"))
    return facts.Facts(
        taken=facts.local_time(first("creationdate"), first("date_recorded"), first("date")),
        taken_utc=facts.local_time(first("creation_time")),
        camera=facts.camera_name(first("make", "manufacturer"), first("model")),
        location=facts.coordinates(float(place[1]), float(place[2])) if place else None,
        title=facts.caption(first("title"), limit=facts.NAME_CHARACTERS),
    )
