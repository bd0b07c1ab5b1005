"""The optional extras, and the message for one that is missing."""

from importlib.util import find_spec

from crosslens.errors import FailedPreconditionError

EXTRAS = {
    "surf": ["mahotas"],
    "ocr": ["rapidocr"],
    "speech": ["faster_whisper"],
    "cluster": ["redis", "psycopg", "obstore", "prometheus_client", "qdrant_client"],
    "transformers": ["transformers", "torch"],
}


def has_extra(extra: str) -> bool:
    return all(find_spec(module) for module in EXTRAS[extra])


def lacking_extra(what: str, extra: str) -> str:
    ways = f'`make run EXTRA={extra}` or `uv tool install ".[{extra}]"`'
    return f'{what} needs the extra "{extra}"; in the Crosslens folder, run {ways}'


def check_extra(what: str, extra: str) -> None:
    if not has_extra(extra):
        raise FailedPreconditionError(lacking_extra(what, extra))
