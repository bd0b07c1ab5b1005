import json
import shutil
from statistics import mean
from xml.etree import ElementTree

import pytest

from crosslens.client import Tuning, new_item
from tests.product import DEMO
from tests.trec import TREC_NAMES, trec_eval

SUBJECTS = sorted(path.stem for path in DEMO.iterdir())


@pytest.fixture
def folder(tmp_path, name):
    """Each demo photo bears the title of the one before it, so `words` misleads."""
    folder = tmp_path / name
    shutil.copytree(DEMO, folder)
    rows = [f"the {subject},{subject}.jpg,{SUBJECTS[n - 1]}\n" for n, subject in enumerate(SUBJECTS)]
    (folder / "items.csv").write_text("id,image,title\n" + "".join(rows))
    judge(folder, [{"id": subject, "text": subject} for subject in SUBJECTS])
    return folder


def judge(folder, queries):
    (folder / "queries.jsonl").write_text("".join(json.dumps(query) + "\n" for query in queries))
    (folder / "qrels.txt").write_text("".join(f"{query['id']} 0 the {query['id']} 2\n" for query in queries))


def test_report_agrees_with_trec_eval_on_the_written_runs(server, folder, name, tmp_path):
    with (folder / "qrels.txt").open("a") as qrels:
        qrels.write("cat 0 the kitten 1\n")
    out = tmp_path / "out"
    done = server.home.run("eval", folder, "--out", out, "--server", server.url)
    assert f'into the collection "{name}"' in done.stderr and "count as missed: the kitten\n" in done.stderr
    assert "fused less the best signal" in done.stdout and "worst queries" in done.stdout
    report = json.loads((out / "report.json").read_text())
    assert list(report["rankings"]) == ["semantic", "words", "fused"]
    for ranking, scored in report["rankings"].items():
        theirs = trec_eval((out / "judged.qrels").read_text(), (out / f"{ranking}.run").read_text())
        for ours, measure in TREC_NAMES.items():
            assert scored["measures"][ours]["mean"] == pytest.approx(mean(each[measure] for each in theirs))
    assert "fused, mAP" in "".join(ElementTree.parse(out / "precision-recall.svg").getroot().itertext())


def test_signal_that_cannot_score_pictures_is_reported(server, folder, tmp_path):
    judge(folder, [{"id": "cat", "image": "cat.jpg"}, {"id": "horse", "item": "no such item"}])
    report = server.home.json("eval", folder, "--out", tmp_path / "out")
    assert report["queries"] == 1 and report["rankings"]["words"]["answered"] == 0
    assert report["rankings"]["fused"]["measures"]["mrr"]["mean"] == 1


def test_collection_of_the_same_name_is_left_alone(server, collection, folder, name):
    collection.put(new_item("mine", {"title": "my own item"}))
    assert "holds items from elsewhere" in server.home.run("eval", folder, exits=2).stderr
    assert "none of the judged items" in server.home.run("eval", folder, "-c", name, exits=2).stderr
    assert [item.id for item in collection.items()] == ["mine"]


def test_tune_saves_weights_only_when_they_gain(server, client, collection, folder, name, tmp_path):
    client.wait(collection.ingest(folder / "items.csv"))
    collection.tune(Tuning(weights={"words": 30}))
    trial = server.home.json("tune", folder, "-c", name, "--dry-run")
    assert trial["gain"]["mean"] > 0 and not trial["saved"]
    assert client.get_collection(name).tuning.weights == {"words": 30}

    assert f"collections tune {name} --weight" in server.home.run("tune", folder, "-c", name).stdout
    assert client.get_collection(name).tuning.weights == trial["weights"]
    live = server.home.json("eval", folder, "-c", name, "--out", tmp_path / "out")["rankings"]["fused"]["measures"]
    again = server.home.json("tune", folder, "-c", name)
    assert again["before"] == pytest.approx(live["ndcg@10"]["mean"]) and again["before"] > trial["before"]
    assert not again["saved"]
