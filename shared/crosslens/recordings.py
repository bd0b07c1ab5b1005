"""Opens video and sound files, and decodes as much of them as is sound."""

import io
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import cast

import av
from av.container import InputContainer
from av.stream import Disposition

from crosslens.errors import UnreadableFileError

# FFmpeg's demuxers for files that hold their own media. Playlists and scripts would make it open whatever they name.
_FORMATS = "mov,matroska,avi,mpegts,mpeg,asf,flv,ogg,wav,w64,aiff,caf,flac,mp3,aac,ac3,eac3,amr,wv,ape"
_MOST_PIXELS = 8192 * 4352


@contextmanager
def open_recording(source: Path | bytes) -> Iterator[InputContainer]:
    """An error of FFmpeg's inside the block is raised as `UnreadableFileError` too."""
    try:
        with _open(source) as container:
            yield container
    except av.FFmpegError as error:
        raise UnreadableFileError(f"cannot be decoded: {error.strerror}") from None


def _open(source: Path | bytes) -> InputContainer:
    allowed = {"format_whitelist": _FORMATS, "protocol_whitelist": "file" if isinstance(source, Path) else "none"}
    try:
        if isinstance(source, Path) and not stat.S_ISREG(source.stat().st_mode):
            raise UnreadableFileError("is not a regular file")
        file = f"file:{source}" if isinstance(source, Path) else io.BytesIO(source)
        return av.open(file, "r", options={"max_pixels": str(_MOST_PIXELS)}, container_options=allowed)
    except (FileNotFoundError, PermissionError) as error:
        raise UnreadableFileError(f"cannot be read: {error.strerror}") from None
    except av.FFmpegError, OSError, ValueError:
        raise UnreadableFileError("is damaged, or is not video or sound in a known format") from None


def video_of(container: InputContainer) -> av.VideoStream | None:
    """Cover art is no video."""
    stills = Disposition.attached_pic | Disposition.timed_thumbnails
    streams = [stream for stream in container.streams.video if not stream.disposition & stills]
    return max(streams, key=lambda stream: bool(stream.disposition & Disposition.default), default=None)


def playback_start(container: InputContainer) -> float:
    """The time stamp, in seconds, that a player shows as zero."""
    return (container.start_time or 0) / av.time_base


def decoded[Frame: (av.VideoFrame, av.AudioFrame)](
    container: InputContainer, stream: av.stream.Stream, kind: type[Frame]
) -> Iterator[Frame]:
    """Damaged packets are passed over, and a file that is cut off gives what it has."""
    if stream.cctx is None:
        raise UnreadableFileError(f"has {stream.type} in a codec that cannot be decoded")
    stream.cctx.options["max_pixels"] = str(_MOST_PIXELS)
    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            if packet.size:
                with suppress(av.FFmpegError):
                    yield from cast(list[Frame], stream.decode(packet))
    with suppress(av.FFmpegError):
        yield from cast(list[Frame], stream.decode(None))
