"""What one source says about a photo, cleaned and bounded."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

CAPTION_CHARACTERS, NAME_CHARACTERS, LIST_ENTRIES = 4000, 256, 256

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")
_BOILERPLATE = re.compile(
    r"""(olympus|sony|minolta|konica\ minolta|samsung|sanyo|kodak|pentax|nikon|ge|benq|vivitar|exif)?
        \ ?(digital\ (still\ )?(camera|image)|dsc|camera\ pictures)
      | exif_jpeg\w* | <.*samsung.*> | <digimax.*> | dcim[\\/].* | dcf\ 1\.0 | gcm_tag | .*\ imgver:\S+
      | (created\ with\ (the\ )?gimp | lead\ technologies | acd\ systems | jpeg\ encoder | filter:\ ?\d).*
      | (img|dscn?|dscf|pict|pxl|dji|p)[_-]?\d[\d_-]{3,}(\.\w+)? | [\da-f]{32,}
      | default | untitled | user\ comments? | cof | sdr | dav | mde | rpt | oznor | ascii | [-_.,*?0\ \ufffd]*
    """,
    re.IGNORECASE | re.VERBOSE,
)
_COMPANY_FORM = re.compile(r"(?i)[ ,]+(corp|co\b|company|inc\b|ltd|optical|imaging|electr|computer|techwin|camera).*")
_DATE = re.compile(r"(\d{4})(?:[-:/.]?(\d\d)(?:[-:/.]?(\d\d)(?:[T ](\d\d):?(\d\d)(?::?(\d\d))?)?)?)?(?!\d)")
_UNSET_CLOCKS = frozenset(datetime(year, 1, 1) for year in (1900, 1904, 1970, 1980, 2000))
_FIRST_PHOTO = 1826


@dataclass(frozen=True)
class Facts:
    """An empty value is one that the source does not give."""

    taken: str = ""
    digitised: str = ""
    taken_utc: str = ""
    camera: str = ""
    location: tuple[float, float] | None = None
    title: str = ""
    description: str = ""
    keywords: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    town: str = ""
    region: str = ""
    country: str = ""


def line(text: str, limit: int = NAME_CHARACTERS) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", text[: 2 * limit]).split())[:limit]


def caption(*candidates: str, limit: int = CAPTION_CHARACTERS) -> str:
    """The first that a person wrote."""
    lines = (line(candidate, limit) for candidate in candidates)
    return next((text for text in lines if not _BOILERPLATE.fullmatch(text)), "")


def names(texts: Iterable[str]) -> tuple[str, ...]:
    """Each once, whatever its case, in its first spelling."""
    distinct: dict[str, str] = {}
    for name in filter(None, map(line, islice(texts, 16 * LIST_ENTRIES))):
        distinct.setdefault(name.casefold(), name)
    return tuple(distinct.values())[:LIST_ENTRIES]


def local_time(*candidates: str) -> str:
    """The first real date, as the photographer's clock showed it: any time zone is dropped."""
    for found in filter(None, (_DATE.match(candidate.strip()) for candidate in candidates)):
        year, month, day, *clock = found.groups()
        hour, minute, second = (int(part or 0) for part in clock)
        try:
            time = datetime(int(year), int(month or 1), int(day or 1), hour, minute, second)
        except ValueError:
            continue
        if _FIRST_PHOTO <= time.year <= datetime.now().year + 1 and not (any(clock) and time in _UNSET_CLOCKS):
            return time.isoformat()
    return ""


def camera_name(make: str, model: str) -> str:
    make, model = line(make), line(model).strip("<>")
    make = _COMPANY_FORM.sub("", make)
    repeated = any(word in model.casefold().split() for word in make.casefold().split())
    return model if repeated or model.casefold().startswith(make.casefold()) else f"{make} {model}".strip()


def degrees(parts: Iterable[float], hemisphere: str) -> float:
    """From degrees, minutes and seconds."""
    angle = sum(part / unit for part, unit in zip(parts, (1, 60, 3600), strict=False))
    return -abs(angle) if hemisphere.upper() in ("S", "W") else angle


def coordinates(latitude: float, longitude: float) -> tuple[float, float] | None:
    """A receiver with no fix writes zeros."""
    if (latitude or longitude) and abs(latitude) <= 90 and abs(longitude) <= 180:
        return round(float(latitude), 6), round(float(longitude), 6)
    return None
