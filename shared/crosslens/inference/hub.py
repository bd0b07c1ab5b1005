"""Downloads from the Hugging Face hub, the only network access that inference makes."""

import os
from pathlib import Path

from crosslens.errors import FailedPreconditionError, InvalidArgumentError

# The hub's client reads this when it is imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


def download(name: str, filename: str, revision: str | None = None) -> Path:
    """Fetch one file of a model into the hub's own cache, behind a progress bar on stderr."""
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(name, filename, revision=revision))
    except (errors.HFValidationError, errors.RepositoryNotFoundError, errors.RemoteEntryNotFoundError) as error:
        raise InvalidArgumentError(
            "model", f'"{name}" is neither a folder nor a model on the Hugging Face hub with a {filename}'
        ) from error
    except Exception as error:  # the client lets its transports' own errors through
        raise download_failed(name, error) from error


def download_failed(name: str, error: Exception) -> FailedPreconditionError:
    return FailedPreconditionError(
        f'cannot download model "{name}" from the Hugging Face hub. The first start needs the network: connect and try '
        f"again, or set CROSSLENS_CACHE to a copy of another machine's model cache. Cause: {error}"
    )
