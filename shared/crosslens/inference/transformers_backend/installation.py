"""Keeps a copy of a hub model in the cache, so that loading it never touches the network."""

import shutil
from functools import partial
from pathlib import Path

from crosslens.inference.cache import build_once, cache_folder
from crosslens.inference.hub import download, download_failed
from crosslens.inference.models import Model


def install(model: Model) -> Path:
    """Return a local folder that holds the model, downloading it if need be."""
    if Path(model.source).is_absolute():
        return Path(model.source)
    folder = cache_folder() / model.fingerprint / "transformers"
    build_once(folder, partial(_copy_from_hub, model))
    return folder


def _copy_from_hub(model: Model, folder: Path) -> None:
    from transformers import AutoModel, AutoTokenizer

    settings = download(model.source, "preprocessor_config.json", model.revision)
    shutil.copyfile(settings, folder / settings.name)
    try:
        parts = [loader.from_pretrained(model.source, revision=model.revision) for loader in (AutoModel, AutoTokenizer)]
    except OSError as error:
        raise download_failed(model.source, error) from error
    for part in parts:
        part.save_pretrained(folder)
