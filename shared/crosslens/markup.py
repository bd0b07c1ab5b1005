"""The title of a page of HTML, and the text that a reader sees on it."""

from collections.abc import Mapping
from dataclasses import dataclass

from lxml import etree

_UNSEEN = frozenset({"iframe", "nav", "noscript", "script", "style", "svg", "template", "title"})
_BLOCKS = (
    "address article aside blockquote caption dd details div dl dt fieldset figcaption figure footer form "
    "h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary table tr ul"
)
_GAPS = dict.fromkeys(_BLOCKS.split(), "\n\n") | {"br": "\n", "td": " ", "th": " "}


@dataclass(frozen=True)
class Document:
    title: str
    text: str


def read_html(markup: str) -> Document:
    """Empty lines part the blocks, and the markup's own white space stays. The first heading may stand for a title."""
    parser = etree.HTMLParser(target=_Reader(), encoding="utf-8", huge_tree=True)
    document: Document = etree.fromstring(markup.encode(errors="replace") or b" ", parser)
    return document


class _Reader:
    """A target for lxml's parser, so that no tree is built."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._titles = {"title": list[str](), "h1": list[str]()}
        self._unseen = 0
        self._titling = ""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in self._titles and not (self._unseen or self._titles[tag]):
            self._titling = tag
        self.data(_GAPS.get(tag, ""))
        self._unseen += tag in _UNSEEN

    def end(self, tag: str) -> None:
        self._unseen -= tag in _UNSEEN
        if tag != "br":
            self.data(_GAPS.get(tag, ""))
        if tag == self._titling:
            self._titling = ""

    def data(self, text: str) -> None:
        if not self._unseen:
            self._pieces.append(text)
        if self._titling and (self._titling == "title" or not self._unseen):
            self._titles[self._titling].append(text)

    def close(self) -> Document:
        title, heading = (" ".join("".join(pieces).split()) for pieces in self._titles.values())
        return Document(title or heading, "".join(self._pieces))
