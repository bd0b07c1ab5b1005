"""Reads a filter's words, and points at the place of a mistake."""

import re
from typing import NamedTuple, NoReturn

from crosslens.errors import InvalidArgumentError
from crosslens.filters.tree import Path

_SPACE = re.compile(r"\s*")
_QUOTED = re.compile(r""""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'""", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_PLAIN_NAME = re.compile(r"\w[\w-]*")


class Word(NamedTuple):
    text: str
    raw: str
    position: int

    @property
    def quoted(self) -> bool:
        return self.raw[0] in "\"'"

    @property
    def has_wildcard(self) -> bool:
        return not self.quoted and "*" in _ESCAPE.sub("", self.raw)


def bare(stops: str) -> re.Pattern[str]:
    """The pattern of an unquoted word that ends at a space, a round bracket, a quote or any of `stops`."""
    return re.compile(rf'(?:[^\s()"\\{re.escape(stops)}]|\\.)+', re.DOTALL)


def spell(path: Path) -> str:
    """A path as it is written in a filter."""
    escaped = (name.replace("\\", "\\\\").replace('"', '\\"') for name in path)
    return ".".join(name if _PLAIN_NAME.fullmatch(name) else f'"{name}"' for name in escaped)


class Scanner:
    def __init__(self, text: str) -> None:
        self._text, self.position = text, 0

    def at_end(self) -> bool:
        self.take(_SPACE)
        return self.position == len(self._text)

    def take(self, pattern: re.Pattern[str] | str) -> str:
        """Pass over what comes next and return it, if it matches."""
        match = re.compile(pattern).match(self._text, self.position)
        self.position = match.end() if match else self.position
        return match[0] if match else ""

    def sees(self, pattern: str) -> bool:
        return bool(re.compile(pattern).match(self._text, self.position))

    def word(self, unquoted: re.Pattern[str], wanted: str) -> Word:
        self.take(_SPACE)
        start = self.position
        if self.sees("[\"']"):
            raw = self.take(_QUOTED) or self.fail("this quote is never closed; close it, or put \\ before it")
            return Word(_ESCAPE.sub(r"\1", raw[1:-1]), raw, start)
        raw = self.take(unquoted)
        if self.sees(r"\\\Z"):
            self.fail("nothing follows this \\; write \\\\ for a backslash")
        return Word(_ESCAPE.sub(r"\1", raw), raw, start) if raw else self.fail(f"expected {wanted}")

    def fail(self, problem: str, position: int | None = None) -> NoReturn:
        self.take(_SPACE)
        position = self.position if position is None else position
        rest = self._text[position : position + 20]
        raise InvalidArgumentError(
            "filter", f"at character {position + 1} ({repr(rest) if rest else 'the end'}): {problem}"
        )
