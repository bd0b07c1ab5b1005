"""Reads the options that make up a query."""

import json
from pathlib import Path

import click

from crosslens import limits
from crosslens.v1.search_pb2 import Boost, Clause

filter_ = click.option(
    "--filter", default="", metavar="EXPR", help="Only items that match, as in 'colour:red AND price:<50'."
)


def picture_clause(file: str, weight: float | None = None) -> Clause:
    try:
        with click.open_file(file if file == "-" else str(Path(file).expanduser()), "rb") as opened:
            data = opened.read(limits.REQUEST_BYTES + 1)
    except OSError as error:
        raise click.BadParameter(f"'{file}': {error.strerror}") from None
    if not 0 < len(data) <= limits.REQUEST_BYTES:
        problem = f"is larger than {limits.REQUEST_BYTES // limits.MEGABYTE} MB" if data else "is empty"
        raise click.BadParameter(f"the file {problem}")
    return Clause(image=data, weight=weight)


def clip_clause(file: str) -> Clause:
    return Clause(clip=picture_clause(file).image)


def box(_context: click.Context, _option: click.Parameter, text: str | None) -> list[float] | None:
    if text and text.count(",") != 3:
        raise click.BadParameter(f'"{text}" is not a left, top, width and height, such as 0.1,0.2,0.5,0.3')
    return list(map(_number, text.split(","))) if text else None


def weighted_clause(text: str) -> Clause:
    kind, _, rest = text.partition(":")
    weight, _, value = rest.partition(":")
    if kind not in ("text", "image", "item", "colour") or not value:
        raise click.BadParameter(f'"{text}" is not of the form KIND:WEIGHT:VALUE, such as text:0.5:blue or item:-1:42')
    if kind == "image":
        return picture_clause(value, _number(weight))
    setattr(clause := Clause(weight=_number(weight)), kind, value)
    return clause


def named_vector(text: str) -> tuple[str, list[float]]:
    name, _, file = text.partition("=")
    try:
        return name, [float(each) for each in json.loads(Path(file).expanduser().read_bytes())]
    except OSError, ValueError, TypeError:
        raise click.BadParameter(f'"{text}" is not NAME=FILE, where the file holds a JSON list of numbers') from None


def boost(text: str) -> Boost:
    by, caret, weight = text.rpartition("^")
    by, gain = (by, _number(weight)) if caret else (text, None)
    return Boost(filter=by, weight=gain) if ":" in by or " in " in by.lower() else Boost(field=by, weight=gain)


def named_number(text: str) -> tuple[str, float]:
    name, equals, number = text.rpartition("=")
    if not equals:
        raise click.BadParameter(f'"{text}" is not of the form NAME=NUMBER')
    return name.strip(), _number(number)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise click.BadParameter(f'"{text}" is not a number') from None
