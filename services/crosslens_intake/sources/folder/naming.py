"""What a file's name and its folders' names say about it."""

import re
from datetime import date
from functools import lru_cache

import regex

_TOKEN = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_WORD = regex.compile(r"\p{Lu}[\p{Ll}\p{M}]+|[\p{Ll}\p{M}]+|\p{Lu}[\p{Lu}\p{M}]*(?!\p{Ll})|[\p{Lo}\p{Lm}\p{M}]+")
_WORD_AND_NUMBER = regex.compile(r"\d*([\p{L}\p{M}]+)\d*")
_YEAR = re.compile(r"(?:19|20)\d\d")
_DATE = re.compile(r"(?<![\da-f])((?:19[789]|20[0-9])\d)([-_.]?)([01]\d)\2([0-3]\d)(?![\da-f])")
_OF_MACHINES = frozenset(
    """
    img imgp mvimg dsc dscn dscf dsci dcp dcim pxl dji gopr gopro cimg pict sam mg vid mov wa fb wp mp burst cover
    image images photo photos picture pictures pic pics foto fotos camera roll whatsapp takeout copy edited untitled
    jpg jpeg png heic raw
    """.split()  # noqa: SIM905
)
_CAMERA_FOLDER = re.compile(r"\d{3}[A-Z_0-9]{5}")


@lru_cache(maxsize=1024)
def folder_words(folder: str) -> tuple[str, ...]:
    """A year counts as a word here, though in a file's name it is as likely a counter."""
    names = [name for name in folder.split("/") if not _CAMERA_FOLDER.fullmatch(name)]
    years = [token for name in names for token in _TOKEN.findall(name) if _YEAR.fullmatch(token)]
    return (*(word for name in names for word in name_words(name)), *years)


def name_words(stem: str) -> list[str]:
    """The words that a person wrote. Counters, hashes and cameras' prefixes give none."""
    tokens = (match[1] for token in _TOKEN.findall(stem) if (match := _WORD_AND_NUMBER.fullmatch(token)))
    words = [word for token in tokens if token.lower() not in _OF_MACHINES for word in _WORD.findall(token)]
    return [word for word in words if (len(word) > 2 or not word.isascii()) and word.lower() not in _OF_MACHINES]


def date_in(stem: str) -> str | None:
    """Messengers and screenshots have the date in the name and nowhere else."""
    match = _DATE.search(stem)
    try:
        return date(int(match[1]), int(match[3]), int(match[4])).isoformat() if match else None
    except ValueError:
        return None
