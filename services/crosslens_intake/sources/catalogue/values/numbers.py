"""Numbers and prices, written with either decimal mark."""

import re
import unicodedata
from typing import NamedTuple

type Number = int | float

LARGEST_EXACT = 2**53
"""Fields travel as doubles, which round whole numbers beyond this."""


class Readings(NamedTuple):
    """What a text means where the decimal mark is a point, and where it is a comma. `1,299` has both readings."""

    point: Number | None
    comma: Number | None

    def prefer(self, mark: str) -> Number | None:
        first, second = (self.point, self.comma) if mark == "." else (self.comma, self.point)
        return second if first is None else first


def _notation(decimal: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+"
    lakhs = r"[1-9]\d?(?:,\d\d)+,\d{3}" if group == "," else grouped
    whole = rf"(?:0|[1-9]\d*|{grouped}|{lakhs})"
    # A bare `12E3` is more often a product code than a number, so an exponent needs a sign or a fraction.
    with_fraction = rf"{whole}?[{decimal}]\d+(?:[eE][-+]?\d+)?"
    return re.compile(rf"-?(?:{whole}(?:[eE][-+]\d+)?|{with_fraction})", re.ASCII)


_POINT, _COMMA = _notation(".", ","), _notation(",", ".")
_FROM_POINT, _FROM_COMMA = str.maketrans("", "", ", '’"), str.maketrans(",", ".", ". '’")
_NO_NUMBER = Readings(None, None)
_LONGEST = 40

_SIGN = r"[$¢-¥֏؋৳฿\u20a0-\u20c0]"
_WORD = r"(?i:kr|zł|kč|ft|lei|rs|rp|rm|fr|r|euros?|dollars?|pounds?|руб|грн|円|元|원|[\u0621-\u064a.]{1,6})\.?"
_CURRENCY = rf"(?:[A-Z]{{0,3}}{_SIGN}|[A-Z]{{3}}|usd|eur|gbp|chf|{_WORD})"
_PRICE = re.compile(rf"(-?) ?{_CURRENCY}? ?(-?[.,]?\d(?:[\d.,'’ ]*\d)?(?:[eE][-+]?\d+)?)(?:[.,][-–]+)? ?{_CURRENCY}?")
_LEADING_ZEROS = re.compile(r"^0+(?=\d)")


def read_number(text: str) -> Readings:
    """There is no reading for what a number would harm: leading zeros, a leading plus, too many digits."""
    if len(text) > _LONGEST:
        return _NO_NUMBER
    if not text.isascii():
        text = _with_ascii_digits(text)
    return Readings(
        _exact(text.translate(_FROM_POINT)) if _POINT.fullmatch(text) else None,
        _exact(text.translate(_FROM_COMMA)) if _COMMA.fullmatch(text) else None,
    )


def read_price(text: str) -> Readings:
    """Like `read_number`, with a currency allowed on either side."""
    match = len(text) <= _LONGEST and _PRICE.fullmatch(text if text.isascii() else _with_ascii_digits(text))
    return read_number(match[1] + _LEADING_ZEROS.sub("", match[2])) if match else _NO_NUMBER


def simplest(number: float) -> Number:
    """`12.0` as `12`, so that both spellings give the same field."""
    return int(number) if number.is_integer() and abs(number) <= LARGEST_EXACT else number


def _exact(text: str) -> Number | None:
    number = int(text) if text.lstrip("-").isdigit() else simplest(float(text))
    return number if abs(number) <= LARGEST_EXACT else None


def _with_ascii_digits(text: str) -> str:
    """Not NFKC, which would turn `2²` into `22`."""
    return "".join(_MARKS.get(letter) or str(unicodedata.decimal(letter, letter)) for letter in text)


_MARKS = dict(zip("−－．，٫٬\u2009＄￥", "--.,., $¥", strict=True))
