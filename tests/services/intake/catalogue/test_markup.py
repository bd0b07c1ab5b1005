from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosslens_intake.sources.catalogue.values.markup import plain_text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>Soft <b>wo</b>ol</p><ul><li>S</li><li>M&nbsp;&amp; L</li></ul>", "Soft wool\nS\nM & L"),
        ('<style>p {}</style><!-- <p>x</p> --><a title="a > b" href=x>Go</a><BR/>on', "Go\non"),
        ("<table><tr><td>Width</td><td>< 5 cm</td></tr></table>", "Width < 5 cm"),
        ('<meta charset="utf-8"><section>Wool</section><aside>Soft</aside>', "Wool\nSoft"),
        ("<html><body>Wool</body></html><p>Soft\nwarm</p>", "Wool\nSoft\nwarm"),
        ("<div>" * 3000 + "Deep", "Deep"),
        ("Tom &amp; Jerry", "Tom & Jerry"),
    ],
    ids=lambda text: text[:20],
)
def test_html_becomes_text(html, text):
    assert plain_text(html) == text


@pytest.mark.parametrize("text", ["fits <model name>", "a<b and c>d", "R&D  ?a=1&copy=2", "I <3 it"])
def test_plain_text_is_left_alone(text):
    assert plain_text(text) == text


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text("ab<>/&;\"'p", min_size=1), min_size=1))
def test_escaped_paragraphs_come_back(paragraphs):
    assert plain_text("".join(f"<p>{escape(text)}</p>" for text in paragraphs)) == "\n".join(paragraphs)


def test_only_descriptions_lose_their_html(read):
    result = read("id,description,summary,note\n1,<p></p>,<i>Big</i>,<b>x</b>\n")
    assert result.items == {"1": {"summary": "Big", "note": "<b>x</b>"}}
