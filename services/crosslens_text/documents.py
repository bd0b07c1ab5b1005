"""From a plain, Markdown or HTML file to its title and its text."""

from dataclasses import replace

from markdown_it import MarkdownIt

from crosslens.errors import UnreadableFileError
from crosslens.markup import Document, read_html

_LONGEST_TITLE = 300


def read_document(data: bytes, location: str) -> Document:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UnreadableFileError("is not UTF-8 text; save it again as UTF-8") from None
    if location.lower().endswith((".md", ".markdown")):
        return _from_html(MarkdownIt().enable("table").render(text))
    return _from_html(text) if location.lower().endswith((".html", ".htm", ".xhtml")) else Document("", text)


def _from_html(markup: str) -> Document:
    document = read_html(markup)
    return replace(document, title=document.title[:_LONGEST_TITLE])
