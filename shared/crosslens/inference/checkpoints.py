"""Reads what a CLIP or SigLIP checkpoint says about itself, without loading it."""

import hashlib
import json
import shutil
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import xxhash
from PIL import Image

from crosslens.errors import InvalidArgumentError
from crosslens.inference.cache import build_once, cache_folder
from crosslens.inference.hub import download
from crosslens.inference.preprocessing import Preprocessing


@dataclass(frozen=True)
class Checkpoint:
    """A model in the layout of `transformers`. `source` is its hub name or absolute folder."""

    source: str
    revision: str
    dimensions: int
    preprocessing: Preprocessing


def read_checkpoint(source: str) -> Checkpoint:
    """Describe a folder or a hub model. A hub model stays at the revision that it had when first asked for."""
    if source and (folder := Path(source).expanduser()).is_dir():
        folder = folder.resolve()
        return _describe(str(folder), _content_hash(folder), folder)
    pinned = cache_folder() / "pinned" / hashlib.sha256(source.encode()).hexdigest()[:16]
    build_once(pinned, partial(_pin, source))
    return _describe(source, (pinned / "revision").read_text(), pinned)


def _pin(name: str, folder: Path) -> None:
    config = download(name, "config.json")
    revision = config.parent.name
    (folder / "revision").write_text(revision)
    shutil.copyfile(config, folder / config.name)
    shutil.copyfile(download(name, "preprocessor_config.json", revision), folder / "preprocessor_config.json")


def _describe(source: str, revision: str, folder: Path) -> Checkpoint:
    try:
        config = json.loads((folder / "config.json").read_bytes())
        settings = json.loads((folder / "preprocessor_config.json").read_bytes())
    except (OSError, ValueError) as error:
        raise InvalidArgumentError(
            "model", f'"{source}" needs a config.json and a preprocessor_config.json, as transformers saves: {error}'
        ) from error
    vision = config.get("vision_config", {})
    side = vision.get("image_size", 224)
    resample = Image.Resampling(settings.get("resample", Image.Resampling.BICUBIC))
    match config.get("model_type"):
        case "siglip":
            return Checkpoint(source, revision, vision.get("hidden_size", 768), Preprocessing(side, None, resample))
        case "clip":
            size = settings.get("size", side)
            crop = size.get("shortest_edge") if isinstance(size, dict) else size
            return Checkpoint(source, revision, config.get("projection_dim", 512), Preprocessing(side, crop, resample))
        case other:
            raise InvalidArgumentError("model", f'"{source}" is of type "{other}": choose one of type clip or siglip')


def _content_hash(folder: Path) -> str:
    files = sorted(path for path in folder.iterdir() if path.suffix in {".safetensors", ".bin", ".json"})
    return xxhash.xxh3_128_hexdigest(b"".join(_file_hash(path, path.stat().st_mtime_ns) for path in files))


@cache
def _file_hash(path: Path, modified: int) -> bytes:
    """`modified` only keys the memo, so that a file is read again once it has changed."""
    digest = xxhash.xxh3_128()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.digest()
