"""Google Merchant feeds, in RSS or Atom, an item at a time."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from crosslens.fields import Value
from crosslens.limits import MEGABYTE
from crosslens_intake.sources.catalogue.formats.json_values import DEEPEST, TOO_DEEP
from crosslens_intake.sources.catalogue.names import field_name
from crosslens_intake.sources.catalogue.roles import is_description
from crosslens_intake.sources.catalogue.rows import IsKnownName, Piece, Place, Row, cannot_read, refusal

LONGEST_ITEM_BYTES = 4 * MEGABYTE
_CHUNK_BYTES = 1 << 16
_ITEMS = ("item", "entry")


def read_feed(path: Path, _: IsKnownName) -> Iterator[Piece]:
    parser = _ItemParser(path)
    number = since_item = 0
    try:
        with path.open("rb") as file:
            chunk = file.read(_CHUNK_BYTES).lstrip()  # Templates leave empty lines above the declaration.
            while True:
                items = parser.feed(chunk)
                for item in items:
                    number += 1
                    values = _children(item)
                    yield Row(Place(number, "item"), tuple(values), list(values.values()))
                if not chunk:
                    break
                if (since_item := 0 if items else since_item + len(chunk)) > LONGEST_ITEM_BYTES:
                    limit = f"{LONGEST_ITEM_BYTES // MEGABYTE} MB"
                    raise refusal(path, f"item {number + 1} does not end within the limit of {limit}; shorten it")
                chunk = file.read(_CHUNK_BYTES)
    except OSError as error:
        raise cannot_read(path, error) from None
    except expat.ExpatError as error:
        raise refusal(path, f"not valid XML ({error}); mend it there, or export it again") from None
    except (LookupError, ValueError) as error:
        raise refusal(path, f"its encoding cannot be read ({error}); save it again as UTF-8") from None
    if not number:
        raise refusal(path, "there is no <item> or <entry>; XML must be a Google Merchant feed, in RSS or Atom")


class _ItemParser:
    """Builds a tree for each item, and keeps nothing else. Expat itself never opens a file or an address."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._items: list[Element] = []
        self._builder = TreeBuilder()
        self._depth = 0
        self._expat = expat.ParserCreate()
        self._expat.buffer_text = True
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.EntityDeclHandler = self._refuse_definitions
        self._expat.AttlistDeclHandler = self._refuse_definitions
        self._expat.SkippedEntityHandler = self._refuse_definitions

    def feed(self, chunk: bytes) -> list[Element]:
        """The items that end in this chunk. An empty one ends the file."""
        self._items = []
        self._expat.Parse(chunk, not chunk)
        return self._items

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self._depth:
            if _name(tag) not in _ITEMS:
                return
            self._builder = TreeBuilder()
            self._expat.CharacterDataHandler = self._builder.data
        self._depth += 1
        if self._depth > DEEPEST:
            raise refusal(self._path, f"line {self._expat.CurrentLineNumber}: {TOO_DEEP}")
        self._builder.start(tag, attributes)

    def _end(self, tag: str) -> None:
        if self._depth:
            self._depth -= 1
            element = self._builder.end(tag)
            if not self._depth:
                self._items.append(element)
                self._expat.CharacterDataHandler = None

    def _refuse_definitions(self, *_: object) -> None:
        raise refusal(self._path, "entities and defaults from a DOCTYPE are not read; write them out and remove it")


def _children(element: Element) -> dict[str, Value]:
    """Repeated elements give a list. Where both are there, `g:id` is the product's and `id` is only the feed's."""
    plain: dict[str, list[Value]] = {}
    prefixed: dict[str, list[Value]] = {}
    for child in element:
        if value := _value(child):
            (prefixed if ":" in child.tag else plain).setdefault(_name(child.tag), []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in (plain | prefixed).items()}


def _value(element: Element) -> Value:
    if not len(element):
        return (element.text or "").strip() or element.get("href") or element.get("url")
    if (element.text or "").strip() or _name(element.tag) == "title" or is_description(_name(element.tag)):
        return " ".join(" ".join(element.itertext()).split())  # markup that was not escaped
    return _children(element)


@lru_cache(maxsize=1024)
def _name(tag: str) -> str:
    return field_name(tag.rpartition(":")[2])
