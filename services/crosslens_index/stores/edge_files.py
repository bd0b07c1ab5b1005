"""Reads and syncs a shard's files ahead of Edge, which would wait for the disk with the GIL held."""

import os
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


def write_ahead(folder: Path) -> None:
    """Only a head start: Edge's own flush is what makes the writes last."""
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError), Path(parent, name).open("rb", buffering=0) as file:
                os.fsync(file)
