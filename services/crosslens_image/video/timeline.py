"""When a recording's frames are shown, in seconds from the start of playback."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

import av
from av.container import InputContainer

from crosslens.recordings import decoded, open_recording, playback_start


def duration_of(source: Path | bytes) -> float:
    """Measured from the packets where the header lacks it, as in what a browser records."""
    with open_recording(source) as container:
        if container.duration and container.duration > 0 and container.duration_estimation_method != "bitrate":
            # Matroska gives the time of the end, which differs if the first frame comes late.
            late = playback_start(container) if "matroska" in container.format.name else 0
            if (stated := container.duration / av.time_base - late) > 0:
                return stated
        end = 0.0
        with suppress(av.FFmpegError):
            for packet in container.demux():
                if packet.pts is not None:
                    end = max(end, (packet.pts + (packet.duration or 0)) * float(packet.time_base))
        return max(0.0, end - playback_start(container))


def timed[Frame: (av.VideoFrame, av.AudioFrame)](
    container: InputContainer, stream: av.stream.Stream, kind: type[Frame]
) -> Iterator[tuple[float, Frame]]:
    origin, tick, time = playback_start(container), float(stream.time_base), 0.0
    for frame in decoded(container, stream, kind):
        if frame.best_effort_timestamp is not None:
            time = frame.best_effort_timestamp * tick - origin
        yield time, frame
        time += frame.duration * tick


def timed_from[Frame: (av.VideoFrame, av.AudioFrame)](
    container: InputContainer, stream: av.stream.Stream, kind: type[Frame], start: float
) -> Iterator[tuple[float, Frame]]:
    """Begins at or before `start`. Without an index a seek can land past the key frame, and is tried further back."""
    if start <= 0:
        return timed(container, stream, kind)
    for target in (*(start - margin for margin in (0, 2, 12, 60) if margin < start), -1):
        with suppress(av.FFmpegError):
            container.seek(int((playback_start(container) + target) / float(stream.time_base)), stream=stream)
        frames = timed(container, stream, kind)
        first = next(frames, None)
        if first and first[0] <= start:
            break
    return chain([first] if first else [], frames)
