from hypothesis import given
from hypothesis import strategies as st

from crosslens_text.documents import read_document
from crosslens_text.passages import PASSAGE_BYTES, split_passages


@given(
    st.lists(st.sampled_from(["word ", "End. ", "\n\n", "\r\n", "長い文", "。", "x" * 300, "é"]), max_size=200).map(
        "".join
    )
)
def test_passages_are_short_and_lose_nothing(text):
    passages = split_passages(text)
    assert all(0 < len(passage.encode()) <= PASSAGE_BYTES for passage in passages)
    assert "".join("".join(passages).split()) == "".join(text.split())


def test_passages_end_with_sentences():
    assert all(passage.endswith(".") for passage in split_passages("The tide came in over the flats. " * 40))


def test_markup_is_dropped_and_blocks_stay_apart():
    page = b"<title>A &amp; B</title><style>p{}</style>"
    page += b"<p>un<b>bro</b>ken<!-- no --> caf\xc3\xa9</p><li>one</li><li>two</li>"
    document = read_document(page, "a.html")
    assert (document.title, document.text.split()) == ("A & B", ["unbroken", "café", "one", "two"])
    assert read_document(b"# Hi\n[link](http://a.example)", "a.md").text.split() == ["Hi", "link"]
    assert read_document(b"", "a.html").text.strip() == ""


def test_first_heading_is_the_title_of_a_page_without_one():
    page = b"<svg><title>Logo</title></svg><h1>Tide <i>tables</i></h1><aside>high</aside><main>low</main><h1>Index</h1>"
    document = read_document(page, "a.html")
    assert (document.title, document.text.split()) == ("Tide tables", ["Tide", "tables", "high", "low", "Index"])
