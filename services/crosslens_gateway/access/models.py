"""Which models a caller of the API may have the server load."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from crosslens import names
from crosslens.errors import PermissionDeniedError
from crosslens.inference.models import MODELS, TRANSFORMERS_PREFIX
from crosslens.locations import under_roots
from crosslens.v1.collections_pb2 import ChangeModelRequest, CreateCollectionRequest
from crosslens_gateway.access.calls import Call
from crosslens_gateway.access.scope import check_collection

_HUB_NAME = re.compile(r"(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", re.ASCII)


def create_collection(call: Call, request: CreateCollectionRequest) -> Any:
    check_collection(call.key, names.collection_name(request.collection_id), "collection_id")
    _check_model(call, request.collection.model)
    return call.answer(request)


def change_model(call: Call, request: ChangeModelRequest) -> Any:
    check_collection(call.key, request.name, "name")
    _check_model(call, request.model)
    return call.answer(request)


def _check_model(call: Call, name: str) -> None:
    source = name.removeprefix(TRANSFORMERS_PREFIX)
    if not source or source in {model.name for model in MODELS}:
        return
    if Path(source).is_absolute() and "\0" not in source:
        with suppress(PermissionError):
            under_roots(Path(source), call.context.settings.roots)
            return
    elif call.key.collections:
        raise PermissionDeniedError(f'model "{source}" needs an admin key for all collections')
    # A name that is also a folder, relative to where the server runs, would be loaded from there.
    elif _HUB_NAME.fullmatch(source) and not Path(source).is_dir():
        return
    raise PermissionDeniedError(
        f'model "{source}" is neither a hub name nor an absolute path under a root; serve --root adds one'
    )
