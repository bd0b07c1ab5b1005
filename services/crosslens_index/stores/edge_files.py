"""Reads a shard's files in order, ahead of Edge, which would fetch them a page at a time with the GIL held."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

LOADED = ("quantized.data", "links*.bin", "id_tracker.*", "payload_index/**/*", "vector_index-*/*.dat")
"""What Edge reads whole when it opens a shard."""
SEARCHED = ("payload_storage/*", "matrix.dat")
"""What each search reads a few pages of. The system drops them again if it is short of memory."""

_STEP_BYTES = 4 << 20


def read_ahead(folder: Path, patterns: Sequence[str], between_steps: Callable[[], None] = lambda: None) -> None:
    step = bytearray(_STEP_BYTES)
    for path in (path for pattern in patterns for path in folder.rglob(pattern)):
        # It may be a folder, or have gone with its space.
        with suppress(OSError), path.open("rb", buffering=0) as file:
            while file.readinto(step):
                between_steps()
