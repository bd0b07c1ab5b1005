"""What the user has asked to leave out of folders."""

import os
from collections.abc import Iterable

from pathspec import GitIgnoreSpec

from crosslens.errors import InvalidArgumentError
from crosslens.v1.collections_pb2 import Source


class Exclusions:
    """A source's patterns hold for everything in it, whichever folder above or below it is being read."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self._rules = [(within(each.location), _compile(each)) for each in sources if each.exclude]

    def covers(self, path: str, *, folder: bool = False) -> bool:
        return any(
            path.startswith(base) and patterns.match_file(path[len(base) :].lower() + "/" * folder)
            for base, patterns in self._rules
        )


def within(folder: str) -> str:
    """What the paths inside a folder start with."""
    return folder.removesuffix(os.sep) + os.sep


def _compile(source: Source) -> GitIgnoreSpec:
    """A pattern may also be a path as the shell completes it."""
    base = within(source.location)
    anchored = ("/" + each[len(base) :] if each.startswith(base) else each for each in source.exclude)
    lines = ["/" + each[2:] if each.startswith("./") else each for each in anchored]
    try:
        return GitIgnoreSpec.from_lines(("\\" + line if line.startswith("#") else line).lower() for line in lines)
    except ValueError as error:
        raise InvalidArgumentError("exclude", str(error)) from None
