"""Reads a file that has a JSON object on each line."""

import json
from collections.abc import Callable, Iterator
from typing import Any, TextIO

from crosslens.errors import InvalidArgumentError


def read_lines[Read](file: TextIO, read: Callable[[Any], Read], example: str) -> Iterator[Read]:
    for number, line in enumerate(file, 1):
        if line.strip():
            try:
                yield read(json.loads(line))
            except ValueError, TypeError, KeyError, AttributeError:
                raise InvalidArgumentError(f"{file.name}, line {number}", f"it is not of the form {example}") from None
