from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosslens import names
from crosslens.errors import InvalidArgumentError
from crosslens_cli.evaluation.judged.folder import read_folder
from crosslens_cli.evaluation.judged.items import collection_for

QUERY, JUDGEMENT = '{"id": "q", "text": "cat"}\n', "q 0 cat 1\n"


def read(folder, queries=QUERY, qrels=JUDGEMENT, sample=None):
    for name, content in {"queries.jsonl": queries, "qrels.txt": qrels}.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_folder(folder, sample)


def test_oddly_saved_files_are_read(tmp_path):
    queries = '\ufeff{"id": 1.10, "item": 0}\r\n\r\n{"id": "q 2", "text": "cat", "image": null}\r\n'
    qrels = "\ufeff1.10  Q0\t007   2.0 \r\n\r\n1.10 0 my  cat.jpg 1\n1.10 0 0 1\n1.10 0 spam -2\nq 2\t0\ta b\t3\n"
    assert [(query.id, query.item, query.relevant) for query in read(tmp_path, queries, qrels)] == [
        ("1.10", "0", {"007": 2, "my  cat.jpg": 1}),
        ("q 2", "", {"a b": 3}),
    ]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("queries", QUERY + "\n{oops", "queries.jsonl, line 3: it is not a JSON object"),
        ("queries", '{"id": "q", "query": "cat"}', "line 1: a query needs an id, and a text"),
        ("queries", '{"id": "q", "text": ["cat"]}', 'line 1: "text" must be a string'),
        ("queries", '{"id": "q", "image": "gone.jpg"}', 'line 1: image .*gone.jpg" not found'),
        ("queries", QUERY * 2, 'line 2: an earlier query has the id "q"'),
        ("queries", QUERY.encode("utf-16"), "save it as UTF-8"),
        ("qrels", JUDGEMENT + "q 0 dog", "qrels.txt, line 2: it is not QUERY 0 ITEM GRADE"),
        ("qrels", "q 0 cat 0.5", "line 1: .* whole grade"),
        ("qrels", JUDGEMENT + "q 0 cat 2", 'line 2: "cat" already has another grade'),
        ("qrels", "other 0 cat 1", "check that the ids agree"),
    ],
)
def test_bad_file_is_refused_with_its_line(tmp_path, file, content, message):
    with pytest.raises(InvalidArgumentError, match=message):
        read(tmp_path, **{file: content})


def test_query_without_judgements_is_left_out_and_named(tmp_path, capsys):
    assert [query.id for query in read(tmp_path, QUERY + '{"id": "new", "text": "dog"}')] == ["q"]
    assert "queries.jsonl, line 2" in capsys.readouterr().err


def test_sample_is_the_same_each_time(tmp_path):
    queries = "".join(f'{{"id": {n}, "text": "cat"}}\n' for n in range(50))
    qrels = "".join(f"{n} 0 cat 1\n" for n in range(50))
    sample = read(tmp_path, queries, qrels, 5)
    assert len(sample) == 5 and sample == read_folder(tmp_path, 5)
    assert len(read_folder(tmp_path, 500)) == 50


@given(st.text("q 0\t\n1.-\0é"))
def test_any_judgements_are_read_or_refused(tmp_path_factory, qrels):
    with suppress(InvalidArgumentError):
        [query] = read(tmp_path_factory.mktemp("judged"), qrels=JUDGEMENT + qrels)
        assert query.relevant["cat"] == 1 and all(query.relevant)


@given(st.text() | st.sampled_from(["default", "_Default", "x" * 99]))
def test_any_folder_names_a_collection_other_than_the_default(text):
    folder = Path("/sets") / text
    name = collection_for(folder, folder / "items.csv")
    assert names.parse_collection(names.collection_name(name), "name") != "default"
