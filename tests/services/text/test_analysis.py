import pytest

from crosslens_text.analysis import terms_of


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("The Running Shoes of the year", ["run", "shoe", "year"]),
        ("see https://shop.example/red?x=1 or www.example.org/blue now", ["see", "now"]),
        ("Men’s ＮＩＫＥ 501", ["men", "nike", "501"]),
        ("किताब", ["किताब"]),
        ("... the", []),
    ],
)
def test_terms_are_stems_without_urls_or_stop_words(text, terms):
    assert terms_of(text) == terms
