"""Parses a filter by recursive descent. NOT binds tightest, then AND, then OR."""

from crosslens.errors import InvalidArgumentError
from crosslens.filters.conditions import condition
from crosslens.filters.scanner import Scanner, bare
from crosslens.filters.tree import EVERYTHING, And, Filter, Not, Or, Path

MAX_CHARACTERS = 65_536
MAX_DEPTH = 32
MAX_TERMS = 1024

_NAME = bare(".:,<>=[]{}")
_AND, _OR = r"(?i)\s*(?:and(?![^\s(\"])|&&)", r"(?i)\s*(?:or(?![^\s(\"])|\|\|)"
_NOT = r"(?i)\s*not(?![^\s(\"])"


def parse(text: str) -> Filter:
    """A blank filter lets everything through."""
    if len(text) > MAX_CHARACTERS:
        raise InvalidArgumentError("filter", f"a filter may be up to {MAX_CHARACTERS:,} characters long")
    scanner = Scanner(text)
    if scanner.at_end():
        return EVERYTHING
    parsed = _Parser(scanner).any_of(None, 0)
    if not scanner.at_end():
        scanner.fail("this bracket closes nothing; remove it, or quote the value that holds it")
    return parsed


def both(first: str, second: str) -> str:
    """A filter for what passes both. Each must parse alone, so that neither can reach out of its brackets."""
    given = [text for text in (first, second) if text.strip()]
    for text in given:
        parse(text)
    return " AND ".join(f"({text})" for text in given)


class _Parser:
    """`path` is the field whose values are being read, as in `size:(S OR M)`, or None outside such brackets."""

    def __init__(self, scanner: Scanner) -> None:
        self._scanner, self._terms = scanner, 0

    def any_of(self, path: Path | None, depth: int) -> Filter:
        parts = [self._all_of(path, depth)]
        while self._scanner.take(_OR) or (path and self._scanner.take(r"\s*,")):
            parts.append(self._all_of(path, depth))
        return parts[0] if len(parts) == 1 else Or(tuple(parts))

    def _all_of(self, path: Path | None, depth: int) -> Filter:
        scanner, parts = self._scanner, [self._one(path, depth)]
        while not (scanner.at_end() or scanner.sees(_OR) or scanner.sees(r"[),]" if path else r"\)")):
            scanner.take(_AND)
            parts.append(self._one(path, depth))
        return parts[0] if len(parts) == 1 else And(tuple(parts))

    def _one(self, path: Path | None, depth: int) -> Filter:
        scanner = self._scanner
        if depth > MAX_DEPTH:
            scanner.fail(f"brackets and NOT may be nested up to {MAX_DEPTH} deep")
        if scanner.take(_NOT) or (not path and scanner.take(r"\s*[-!]")):
            return Not(self._one(path, depth + 1))
        if scanner.take(r"\s*\("):
            opened, inner = scanner.position - 1, self.any_of(path, depth + 1)
            return inner if scanner.take(r"\s*\)") else scanner.fail("this bracket is never closed; add a )", opened)
        if path:
            return self._term(path, in_brackets=True)
        if scanner.sees(_AND) or scanner.sees(_OR):
            scanner.fail("expected a condition before this operator, as in colour:red")
        return self._field(depth)

    def _field(self, depth: int) -> Filter:
        scanner = self._scanner
        names = [scanner.word(_NAME, "a condition, as in colour:red")]
        while scanner.take(r"\."):
            names.append(scanner.word(_NAME, "a name after the dot"))
        path = tuple(name.text for name in names)
        if scanner.take(r"(?i)\s+not\s+in(?=\s*\()"):
            return Not(self._one(path, depth))
        if not scanner.take(r"(?i)\s*:|\s+in(?=\s*\()"):
            advice = 'write field:value or price:<50, and quote what has spaces or commas, as in "Item type":"T shirt"'
            scanner.fail(f"expected a colon after this name; {advice}", names[0].position)
        return self._one(path, depth) if scanner.sees(r"\s*\(") else self._term(path, in_brackets=False)

    def _term(self, path: Path, *, in_brackets: bool) -> Filter:
        self._terms += 1
        if self._terms > MAX_TERMS:
            self._scanner.fail(f"a filter may have up to {MAX_TERMS:,} values and ranges")
        if self._scanner.sees(r"(?i)\s+(?:and|or|not)\s+[^\s)]") and not in_brackets:
            self._scanner.fail("expected a value before this operator, as in colour:red")
        return condition(self._scanner, path, in_brackets=in_brackets)
