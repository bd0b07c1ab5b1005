"""Finds where a recording breaks off, if that is before the end that its header states."""

import re
from pathlib import Path

import av
from av.container import InputContainer

from crosslens.recordings import open_recording, playback_start, video_of
from crosslens_image.video.timeline import timed_from

_SLACK_SECONDS, _SLACK_SHARE = 1, 0.005  # Whole files' headers are a little out too.
_CLOCK = re.compile(r"(\d+):(\d\d):(\d\d(?:\.\d+)?)")


def find_break(source: Path | bytes, seen_seconds: float = 0) -> tuple[float, float] | None:
    """The time at which it breaks off, and that at which it should end.

    `seen_seconds` is how far its video is known to go, which spares most whole files any decoding.
    """
    with open_recording(source) as container:
        video, sounds = video_of(container), container.streams.audio
        tracks = [track for track in (video, *sounds) if track and track.cctx]
        stated = max((_stated_end(container, track) for track in tracks), default=0)
        enough, reached = stated - max(_SLACK_SECONDS, _SLACK_SHARE * stated), seen_seconds
        for track in reversed(tracks):  # Sound is the cheaper to decode.
            if reached >= enough:
                break
            if track.type == "video":
                reached = max(reached, _last_time(source, track.index, av.VideoFrame, seen_seconds))
            else:
                reached = max(reached, _last_time(source, track.index, av.AudioFrame, enough))
    return (reached, stated) if reached < enough else None


def _stated_end(container: InputContainer, track: av.stream.Stream) -> float:
    """The track's own if it has one, since subtitles may run on. Zero where the header does not say."""
    tick = float(track.time_base)
    if container.format.name == "avi":  # FFmpeg shortens the duration of a cut AVI, but not its count of frames.
        return track.frames * tick if track.type == "video" else 0
    if not container.duration or container.duration_estimation_method != "stream":
        return 0
    origin, whole = playback_start(container), container.duration / av.time_base
    if clock := _CLOCK.fullmatch(track.metadata.get("DURATION", "")):
        return min(whole, 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3]) - origin)
    if track.duration:
        return min(whole, ((track.start_time or 0) + track.duration) * tick - origin)
    return whole - max(origin, 0)


def _last_time[Frame: (av.VideoFrame, av.AudioFrame)](
    source: Path | bytes, index: int, kind: type[Frame], start: float
) -> float:
    with open_recording(source) as container:
        track = container.streams[index]
        frames = timed_from(container, track, kind, start)
        last = max((time + frame.duration * float(track.time_base) for time, frame in frames), default=0)
    # A seek into the damage can leave the demuxer unable to read anything.
    return last if last > 0 or start <= 0 else _last_time(source, index, kind, 0)
