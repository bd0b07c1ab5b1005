"""Parses what follows a field's name: a value, a range, a comparison or a distance."""

from crosslens.filters.literals import read_number, read_period
from crosslens.filters.scanner import Scanner, Word, bare
from crosslens.filters.tree import EVERYTHING, Equals, Exists, Filter, HasId, Near, Or, Path, Range

_ID = ("id",)
_VALUE, _BOUND = bare(","), bare(",]}")
_DECIMAL = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)"
_METRES = {"m": 1, "km": 1000, "mi": 1609.344}
_NEAR = "write near(LATITUDE, LONGITUDE, DISTANCE) with the distance in m, km or mi, as in near(48.85, 2.35, 10km)"
_RANGE = "write a range as [10 TO 50], with * for an open end"
_WORD_ENDS = r"""(?i)\s*(?:[(),"']|\Z|&&|\|\||(?:and|or|not)(?![^\s()]))"""


def condition(scanner: Scanner, path: Path, *, in_brackets: bool) -> Filter:
    if scanner.sees(r"(?i)\s*(?:[\[{<>]|near\()") and path == _ID:
        scanner.fail("ids can only be matched whole, as in id:42 or id IN (42, 43)")
    if scanner.take(r"(?i)\s*near\("):
        return _near(scanner, path)
    if opening := scanner.take(r"\s*[\[{]").strip():
        low = scanner.word(_BOUND, f"a bound; {_RANGE}")
        if not scanner.take(r"(?i)\s+to\s"):
            scanner.fail(f"expected TO; {_RANGE}")
        high = scanner.word(_BOUND, f"a bound; {_RANGE}")
        closing = scanner.take(r"\s*[\]}]").strip() or scanner.fail(f"expected ] or }}; {_RANGE}")
        return _range(scanner, path, {"gte" if opening == "[" else "gt": low, "lte" if closing == "]" else "lt": high})
    if sign := scanner.take(r"\s*[<>]=?").strip():
        side = {"<": "lt", "<=": "lte", ">": "gt", ">=": "gte"}[sign]
        return _range(scanner, path, {side: scanner.word(_BOUND, "a number or a date, as in price:<50")})
    return _value(scanner, path, in_brackets)


def _value(scanner: Scanner, path: Path, in_brackets: bool) -> Filter:
    words = [scanner.word(_VALUE, "a value, as in colour:red")]
    # As in Marqo, `colour:(dark red)` is one value.
    while in_brackets and not words[0].quoted and not scanner.sees(_WORD_ENDS):
        words.append(scanner.word(_VALUE, "a value"))
    if [word.raw for word in words] == ["*"]:
        return EVERYTHING if path == _ID else Exists(path)
    for word in words:
        if word.has_wildcard:
            scanner.fail("values are matched whole, without wildcards; quote it if the * is meant", word.position)
    text = " ".join(word.text for word in words)
    if path == _ID:
        return HasId(text)
    if period := read_period(text.strip()):
        return Or((Equals(path, text), Range(path, "date", gte=period.start, lt=period.stop)))
    return Equals(path, text)


def _range(scanner: Scanner, path: Path, bounds: dict[str, Word]) -> Filter:
    """A bound such as 2019 is both a number and a year, and the field's values decide."""
    bounds = {side: word for side, word in bounds.items() if word.raw != "*"}
    if not bounds:
        return Exists(path)
    numbers, dates = {}, {}
    for side, word in bounds.items():
        if (number := read_number(word.text)) is not None:
            numbers[side] = number
        if period := read_period(word.text):
            dates["gte" if side in ("gt", "gte") else "lt"] = period.stop if side in ("gt", "lte") else period.start
        elif number is None:
            scanner.fail("a bound is a number such as 19.5, or a date such as 2019-07-14", word.position)
    readings = [Range(path, "number", **numbers)] if len(numbers) == len(bounds) else []
    readings += [Range(path, "date", **dates)] if len(dates) == len(bounds) else []
    if not readings:
        scanner.fail("one bound is a number and the other a date; make them alike", word.position)
    return readings[0] if len(readings) == 1 else Or(tuple(readings))


def _near(scanner: Scanner, path: Path) -> Near:
    start, numbers = scanner.position, []
    for after in (",", ",", ""):
        numbers.append(float(scanner.take(rf"\s*{_DECIMAL}").strip() or scanner.fail(_NEAR)))
        if after and not scanner.take(r"\s*,"):
            scanner.fail(_NEAR)
    unit = scanner.take(r"(?ai)\s*(?:km|mi|m)").strip().lower()
    if not (unit and scanner.take(r"\s*\)")):
        scanner.fail(_NEAR)
    lat, lon, distance = numbers
    if not (abs(lat) <= 90 and abs(lon) <= 180 and 0 < distance < 1e9):
        scanner.fail("latitudes go from -90 to 90, longitudes from -180 to 180, and a distance is above 0", start)
    return Near(path, lat, lon, distance * _METRES[unit])
