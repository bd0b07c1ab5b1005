"""Numbers and dates in text. Filters and fields are read by the same rules."""

import calendar
import math
import re
from datetime import datetime
from typing import NamedTuple

# A leading zero marks a code, such as 00123.
_NUMBER = re.compile(r"-?(?:(?:0|[1-9]\d*)(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
_DATE = re.compile(
    r"([12]\d{3})(?:-(\d\d)(?:-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?)?)?)?",
    re.ASCII | re.IGNORECASE,
)
_DAY = 86_400


class Period(NamedTuple):
    """Seconds since 1970 on the clock as written. `stop` is the first second after it."""

    start: int
    stop: int


def read_number(text: str) -> float | None:
    return float(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


def read_period(text: str) -> Period | None:
    """The year, month, day, minute or second that an ISO 8601 text names."""
    if not (match := _DATE.fullmatch(text)):
        return None
    given = [int(part) for part in match.groups() if part]
    year, month, day, hour, minute, second = *given, *(1, 1, 0, 0, 0)[len(given) - 1 :]
    try:
        start = calendar.timegm(datetime(year, month, day, hour, minute, second).timetuple())
    except ValueError:
        return None
    year_days, month_days = 365 + calendar.isleap(year), calendar.monthrange(year, month)[1]
    return Period(start, start + {1: year_days * _DAY, 2: month_days * _DAY, 3: _DAY, 5: 60, 6: 1}[len(given)])
