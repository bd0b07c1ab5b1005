"""The folder that holds downloaded and converted models for every home of this user."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs

from crosslens.errors import FailedPreconditionError


def cache_folder() -> Path:
    return Path(os.environ.get("CROSSLENS_CACHE") or platformdirs.user_cache_path("crosslens")).absolute()


def build_once(folder: Path, build: Callable[[Path], None]) -> None:
    """Have `build` fill `folder` unless it exists. The folder appears whole or not at all, whoever is killed when."""
    if folder.exists():
        return
    # Only the first start needs these, and filelock takes a while to import.
    import tempfile

    from filelock import FileLock

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if folder.exists():
                return
            for abandoned in folder.parent.glob(f"{folder.name}.partial-*"):
                shutil.rmtree(abandoned, ignore_errors=True)
            # A name of its own, because the child of a killed builder may still be writing to the last one.
            with tempfile.TemporaryDirectory(prefix=f"{folder.name}.partial-", dir=folder.parent) as scratch:
                staged = Path(scratch, folder.name)
                staged.mkdir()
                build(staged)
                _flush(staged)
                staged.rename(folder)
    except OSError as error:
        raise FailedPreconditionError(
            f"cannot write the model cache {folder.parent}: {error}. Set CROSSLENS_CACHE to a folder with room in it"
        ) from error


def _flush(folder: Path) -> None:
    """Without this, a power cut could keep the rename and lose the contents."""
    for path in folder.iterdir():
        with path.open("r+b") as file:
            os.fsync(file.fileno())
