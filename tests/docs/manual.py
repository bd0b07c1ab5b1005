"""Reads the manual: its pages, and their blocks, links and headings."""

import re
import shlex
from dataclasses import dataclass
from functools import cache

from markdown_it import MarkdownIt

from tests.product import ROOT

PAGES = [
    path.relative_to(ROOT).as_posix()
    for pattern in ("README.md", "CHANGELOG.md", "demo/README.md", "docs/**/*.md")
    for path in sorted(ROOT.glob(pattern))
]


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    mark: str
    """The comment on the line above it, which readers do not see."""

    @property
    def file(self):
        return self.mark.removeprefix("file: ") if self.mark.startswith("file: ") else None

    @property
    def runs(self):
        return self.language in ("sh", "python") and not self.mark


@cache
def _tokens(page):
    return MarkdownIt("commonmark").enable("table").parse((ROOT / page).read_text("utf-8"))


def _inline(page):
    return [child for token in _tokens(page) for child in token.children or ()]


def blocks(page):
    found, tokens = [], _tokens(page)
    for above, token in zip([tokens[0], *tokens], tokens, strict=False):
        if token.type == "fence":
            mark = above.type == "html_block" and re.fullmatch(r"<!-- ((?:not run|file): .+) -->\n", above.content)
            found.append(Block(token.info, token.content, mark[1] if mark else ""))
    return found


def spans(page):
    return [token.content for token in _inline(page) if token.type == "code_inline"]


def links(page):
    return [
        token.attrs.get("href") or token.attrs["src"] for token in _inline(page) if token.type in ("link_open", "image")
    ]


def anchors(page):
    """As GitHub spells them."""
    tokens = _tokens(page)
    headings = [tokens[n + 1].content for n, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(script):
    """The words of each command in a shell script, including those in pipes and in `$(...)`."""
    for line in script.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars="();|&")
        lexer.whitespace_split = True
        words = []
        for word in [*lexer, ";"]:
            if word.strip("();|&"):
                words.append(word)
            elif words:
                yield words
                words = []
