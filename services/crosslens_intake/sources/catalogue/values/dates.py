"""Dates in their usual spellings, as ISO 8601 text."""

import re
from datetime import date, datetime, time
from typing import NamedTuple


class DateReadings(NamedTuple):
    """What a text means where the day comes first, and where the month does. They differ for `01/02/2024`."""

    day_first: str | None
    month_first: str | None


_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTHS = {name[:length]: number for number, name in enumerate(_MONTH_NAMES, 1) for length in (3, 4, 9)}

_TIME = (
    r"(?:(?:t|,? )(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:\.\d+)?)?)"
    r" ?(?P<half>[ap]m)? ?(?P<zone>z|utc|[-+]\d\d:?\d\d)?)?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>[12]\d{3})"
_ANY_YEAR = r"(?P<year>[12]\d{3}|\d\d)"
_CERTAIN = [
    re.compile(spelling + _TIME, re.ASCII)
    for spelling in (
        rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.]{_DAY}",
        rf"{_DAY}\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"{_DAY}\.?[- ](?P<month>[a-z]+)[.,]?[- ]{_ANY_YEAR}",
        rf"(?P<month>[a-z]+)\.? {_DAY},? {_YEAR}",
    )
]
_EITHER_ORDER = [
    re.compile(spelling + _TIME, re.ASCII)
    for spelling in (rf"{_DAY}/(?P<month>\d\d?)/{_ANY_YEAR}", rf"{_DAY}-(?P<month>\d\d?)-{_YEAR}")
]
_NO_DATE = DateReadings(None, None)
_LONGEST = 50


def read_date(text: str) -> DateReadings:
    if len(text) > _LONGEST:
        return _NO_DATE
    text = text.lower()
    for spelling in _CERTAIN:
        if match := spelling.fullmatch(text):
            iso = _iso(match, match["month"], match["day"])
            return DateReadings(iso, iso)
    for spelling in _EITHER_ORDER:
        if match := spelling.fullmatch(text):
            return DateReadings(_iso(match, match["month"], match["day"]), _iso(match, match["day"], match["month"]))
    return _NO_DATE


def _iso(match: re.Match[str], month: str, day: str) -> str | None:
    year = int(match["year"])
    if year < 100:
        year += 2000 if year < 69 else 1900  # POSIX's rule for two-digit years
    try:
        when = date(year, _MONTHS.get(month) or int(month), int(day))
        return (datetime.combine(when, _time(match)) if match["hour"] else when).isoformat()
    except ValueError:
        return None


def _time(match: re.Match[str]) -> time:
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] == "pm" else 0)
    zone = "Z" if match["zone"] in ("z", "utc") else match["zone"] or ""
    return time.fromisoformat(f"{hour:02}{match['rest']}{zone}")
