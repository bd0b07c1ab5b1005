"""What a decoder process is asked of a recording. Each imports FFmpeg itself, since only that process needs it."""

from collections.abc import Iterator
from pathlib import Path

from crosslens.fields import Fields

_CLIP_FRAMES = 4
_SEGMENT_SECONDS = 4


def clip_frames(data: bytes) -> list[bytes]:
    """Those of a query's longest shots."""
    shots = sorted(shots_of(data, 8 * _CLIP_FRAMES), key=lambda shot: shot[0] - shot[1])
    return [jpeg for _, _, jpeg in shots[:_CLIP_FRAMES]]


def segment_from(source: Path | bytes, start_seconds: float) -> tuple[bytes, str]:
    from crosslens_image.video.playback import segment

    return segment(source, start_seconds, _SEGMENT_SECONDS)


def describe_recording(source: Path | bytes) -> Fields:
    from crosslens_image.video.facts import describe

    return describe(source)


def shots_of(source: Path | bytes, most: int) -> Iterator[tuple[float, float, bytes]]:
    from crosslens_image.video.shots import frames

    return ((shot.start_seconds, shot.end_seconds, shot.jpeg) for shot in frames(source, most))


def break_in(source: Path | bytes, seen_seconds: float) -> tuple[float, float] | None:
    from crosslens_image.video.breaks import find_break

    return find_break(source, seen_seconds)
