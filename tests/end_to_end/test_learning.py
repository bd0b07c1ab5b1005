"""Feedback, concepts and taggers. Pictures are the demo photos in several crops, so each subject is a class."""

import io
import json
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from crosslens.client import new_item
from crosslens.errors import FailedPreconditionError, InvalidArgumentError, NotFoundError
from crosslens.fields import from_struct
from crosslens.v1.taggers_pb2 import Tagger
from tests.product import COMMAND, photo
from tests.scenes import as_jpeg

SUBJECTS = ("cat", "coffee", "rocket", "astronaut")


def crop(subject, number):
    picture = Image.open(io.BytesIO(photo(subject)))
    width, height, margin = *picture.size, 6 * number
    return as_jpeg(picture.crop((margin, margin // 2, width - margin // 3, height - margin)))


def fields_by_id(collection):
    return {item.id: from_struct(item.fields) for item in collection.items()}


def subjects_of(hits):
    return [hit.id.partition("-")[0] for hit in hits]


def done(client, job):
    job = client.wait(job)
    assert not list(client.list_failures(job.name))
    return job


@pytest.fixture
def zoo(collection):
    """Eight crops of each subject. The first five say what they are."""
    collection.put_many(
        new_item(
            f"{s}-{n}",
            {"kind": s.title() if n else s.upper(), "legs": 4 * (s == "cat")} if n < 5 else {"kind": " "},
            crop(s, n),
        )
        for s in SUBJECTS
        for n in range(8)
    )
    return collection


@pytest.fixture
def folder(tmp_path):
    (made := tmp_path / "photos").mkdir()
    for index, (subject, number) in enumerate((s, n) for s in SUBJECTS for n in range(5)):
        (made / f"IMG_{index:04}.jpg").write_bytes(crop(subject, number))
    return made


def test_marks_raise_the_likes_of_right_items_and_leave_out_wrong_ones(zoo, http, name):
    plain = {hit.id: hit.score for hit in zoo.search("a photo", limit=50).hits}
    body = {"text": "a photo", "relevant": ["rocket-0"], "irrelevant": ["cat-0"], "page_size": 50, "explain": True}
    hits = {hit["id"]: hit for hit in http.post(f"/v1/collections/{name}/search", json=body).json()["hits"]}
    assert "cat-0" not in hits and hits["rocket-0"]["confident"]
    assert hits["rocket-6"]["score"] > plain["rocket-6"] and hits["cat-6"]["score"] < plain["cat-6"]
    assert sum(hits["rocket-6"]["explanation"]["shares"].values()) == pytest.approx(hits["rocket-6"]["score"], abs=1e-3)
    many = {
        "relevant": [f"coffee-{n}" for n in range(4)],
        "irrelevant": [f"{s}-{n}" for s in ("cat", "rocket") for n in range(3)],
    }
    assert subjects_of(zoo.search(limit=8, **many).hits) == ["coffee"] * 8


def test_marks_that_make_no_sense_are_refused(zoo):
    with pytest.raises(NotFoundError, match='no item "dog"'):
        zoo.search("a", relevant=["dog"])
    for marks, said in [
        ({"relevant": "cat-0", "irrelevant": "cat-0"}, "both right and wrong"),
        ({"irrelevant": "cat-0"}, "need a query"),
    ]:
        with pytest.raises(InvalidArgumentError, match=said):
            zoo.search(**marks)


def test_concept_is_taught_by_its_questions_and_tags_items_that_arrive(client, zoo):
    for _ in range(4):
        asked = [hit.id for hit in zoo.concepts.questions("My  Cat", limit=3)]
        assert asked and not set(asked) & {label.id for label in zoo.concepts.labels("my cat")}
        zoo.concepts.label("my cat", right=[i for i in asked if "cat" in i], wrong=[i for i in asked if "cat" not in i])
    done(client, zoo.concepts.save("my cat"))
    late = zoo.put_many([new_item("cat-late", {}, crop("cat", 9)), new_item("rocket-late", {}, crop("rocket", 9))])
    assert ["concepts" in item.fields for item in late] == [True, False]
    found = zoo.search(filter='concepts:"my cat"', facets=["concepts"], limit=50)
    assert subjects_of(found.hits) == ["cat"] * 9 and (found.facets[0].values[0].value, found.total) == ("my cat", 9)

    zoo.concepts.label("my cat", wrong="cat-7")
    done(client, zoo.concepts.save("my cat"))
    assert "concepts" not in zoo.get("cat-7").fields
    done(client, zoo.concepts.delete("my cat"))
    assert not zoo.concepts.list() and not any("concepts" in fields for fields in fields_by_id(zoo).values())


def test_too_few_labels_or_one_class_get_a_message_that_says_what_is_needed(server, client, zoo, name):
    zoo.concepts.label("cat", right=["cat-0", "cat-1", "cat-2"])
    with pytest.raises(FailedPreconditionError, match=r"at least 2 items labelled right and as many .* has 3 and 0"):
        zoo.concepts.save("cat")
    assert 'needs some items that have the field "size"' in server.home.run("fill", "size", "-c", name, exits=1).stderr
    zoo.patch_many({"cat-0": {"size": "big"}, "cat-1": {"size": "Big"}})
    assert "it needs" in server.home.run("fill", "size", "-c", name, exits=1).stderr
    assert not zoo.taggers.list()


def test_labels_follow_renamed_files_and_travel_to_another_home(
    server, ingest, collection, name, folder, home, tmp_path
):
    ingest(folder)
    ids = {item.fields["path"][-8:-4]: item.id for item in collection.items()}
    collection.concepts.label("cat", right=[ids["0000"], ids["0001"]], wrong=[ids["0005"], ids["0010"], ids["0015"]])
    (folder / "IMG_0000.jpg").rename(folder / "swap")
    (folder / "IMG_0005.jpg").rename(folder / "IMG_0000.jpg")
    (folder / "swap").rename(folder / "IMG_0005.jpg")
    (folder / "IMG_0001.jpg").rename(folder / "IMG_0100.jpg")
    ingest(folder, "--prune")
    rights = {
        collection.get(label.id).fields["path"][-8:-4] for label in collection.concepts.labels("cat") if label.right
    }
    assert rights == {"0005", "0100"}

    (labels := tmp_path / "labels.jsonl").write_text(server.home.run("concepts", "export", "-c", name).stdout)
    home.run("ingest", shutil.copytree(folder, tmp_path / "elsewhere"))
    home.run("concepts", "import", labels)
    assert home.json("concepts", "save", "cat")["lesson"]["tagged"] == 5
    home.run("backup", tmp_path / "saved.zip")
    home.run("restore", tmp_path / "saved.zip", "-c", "copy")
    [concept] = home.json("concepts", "list", "-c", "copy")["concepts"]
    assert (concept["right_count"], concept["wrong_count"], concept["lesson"]["tagged"]) == (2, 3, 5)


def test_teach_asks_until_told_to_quit_and_saves(server, zoo, name):
    zoo.concepts.label("cat", right=["cat-0", "cat-1"], wrong=["rocket-0", "coffee-0"])
    command = [COMMAND, "concepts", "teach", "cat", "-c", name]
    ran = subprocess.run(command, env=server.home.environment, input="s\nn\nq\n", capture_output=True, text=True)
    [concept] = zoo.concepts.list()
    assert (ran.returncode, concept.wrong_count, concept.HasField("lesson")) == (0, 3, True)


def test_fill_gives_missing_values_a_confidence_and_never_overwrites(server, client, zoo, name):
    zoo.patch("cat-4", {"kind": "Tiger"})
    lesson = server.home.json("fill", "kind", "-c", name)["lesson"]
    assert (lesson["labelled"], lesson["tagged"], len(lesson["accuracies"])) == (20, 12, 4)
    done(client, zoo.taggers.fill("legs"))
    fields = fields_by_id(zoo)
    assert [fields[item]["kind"] for item in ("cat-0", "cat-4", "rocket-6", "coffee-7")] == [
        "CAT",
        "Tiger",
        "Rocket",
        "Coffee",
    ]
    assert (
        fields["cat-6"]["legs"] == 4
        and 0 < fields["rocket-6"]["inferred"]["kind"] <= 1
        and "inferred" not in fields["cat-0"]
    )
    assert zoo.search(filter="kind:rocket AND inferred.kind:*", count=True).total == 3

    zoo.put(zoo.get("rocket-6"))
    zoo.patch("rocket-7", {"kind": "Firework"})
    assert zoo.put(new_item("late", {}, crop("coffee", 9))).fields["kind"] == "Coffee"
    done(client, zoo.taggers.remove("kind"))
    assert [fields_by_id(zoo)[item].get("kind", "").strip() for item in ("rocket-6", "rocket-7", "late")] == [
        "",
        "Firework",
        "",
    ]


def test_tagger_is_learnt_again_when_a_signal_that_it_goes_by_is_removed(client, zoo):
    client.wait(zoo.signals.add("hog"))
    done(client, zoo.taggers.fill("kind", signals=["hog"]))
    zoo.signals.remove("hog")
    done(client, next(client.list_jobs(zoo.name.removeprefix("collections/"))))
    assert "semantic" in zoo.taggers.list()[0].lesson.weights and zoo.get("cat-6").fields["kind"] == "Cat"


def test_words_neighbours_and_clusters_tag_with_no_training(server, client, zoo, name):
    server.home.run("tag", "cat, rocket", "submarine", "-c", name)
    zoo.patch_many(
        {"coffee-0": {"keywords": ["drink", "hot"]}, "coffee-1": {"keywords": "drink"}, "cat-0": {"keywords": "pet"}}
    )
    server.home.run("tag", "--neighbours", "--field", "keywords", "-c", name)
    server.home.run("cluster", "--count", 4, "--signals", "semantic", "-c", name)
    fields = fields_by_id(zoo)
    assert [fields[item].get("tags") for item in ("cat-6", "rocket-6", "coffee-6")] == [["cat"], ["rocket"], None]
    assert fields["coffee-6"]["keywords"][0] == "drink" and fields["coffee-1"]["keywords"] == "drink"
    clusters = {subject: {fields[f"{subject}-{n}"]["cluster"] for n in range(8)} for subject in SUBJECTS}
    assert [len(each) for each in clusters.values()] == [1] * 4 and "cat" in min(clusters["cat"])


def pairs(numbers):
    """Two noisy views of one hidden vector."""
    mixes = np.random.default_rng(0).normal(size=(2, 4, 12))
    for number in numbers:
        random = np.random.default_rng(number)
        hidden = 6 * np.eye(4)[number % 4] + random.normal(size=4)
        yield number, dict(zip(("seen", "read"), hidden @ mixes + random.normal(0, 0.1, (2, 12)), strict=True))


def test_own_vectors_are_a_signal_and_a_common_space_finds_one_side_by_the_other(server, client, name, tmp_path):
    client.create_collection(name, signals=["words"])
    collection = client.collection(name)
    collection.put_many(new_item(n, {"Class_Name": f"c{n % 4}"}, vectors=vectors) for n, vectors in pairs(range(80)))
    done(client, collection.signals.add("linear", "vector:seen and vector:read cca:4"))
    done(client, collection.signals.add("codes", "vector:seen and vector:read cross-modal-hashing:Class_Name:bits=32"))
    [(_, late)] = pairs([101])
    collection.put(new_item("text alone", vectors={"read": late["read"]}))
    assert collection.search(vectors={"seen": late["seen"]}, signals=["linear"]).hits[0].id == "text alone"
    assert {
        hit.fields["Class_Name"]
        for hit in collection.search(vectors={"read": late["read"]}, signals=["codes"], limit=5).hits
    } == {"c1"}
    assert collection.search(item="text alone", signals=["read"]).hits[0].fields["Class_Name"] == "c1"

    (file := tmp_path / "vectors.jsonl").write_text(json.dumps({"id": 3, "vector": [1, 0]}) + "\n")
    server.home.run("signals", "import", "tiny", file, "-c", name)
    file.write_text("[2, 0]")
    [hit] = server.home.json("search", "--vector", f"tiny={file}", "-c", name)["hits"]
    assert (hit["id"], hit["signals"]) == ("3", {"tiny": 1})
    for vectors, said in [
        ({"seen": [1.0]}, "collection's have 12"),
        ({"vlad": [1.0]}, "names a signal"),
        ({"a": [np.nan]}, "between"),
    ]:
        with pytest.raises(InvalidArgumentError, match=said):
            collection.put(new_item("bad", vectors=vectors))


def test_own_vectors_outlast_another_reading_of_their_source(ingest, collection, tmp_path):
    (catalogue := tmp_path / "shop.csv").write_text("id,title\n1,Cup\n2,Hat\n")
    ingest(catalogue)
    collection.set_vectors({"1": {"mine": [1, 0]}, "2": {"mine": [0, 1]}})
    catalogue.write_text("id,title\n1,Mug\n2,Hat\n")
    assert ingest(catalogue)["updated"] == 1
    assert collection.search(vectors={"mine": [1, 0.1]}).hits[0].fields["title"] == "Mug"


def test_name_of_dots_cannot_reach_the_collection(zoo, http, name):
    with pytest.raises(InvalidArgumentError, match="not only dots"):
        zoo.concepts.label("..", right="cat-0")
    assert http.delete(f"/v1/collections/{name}/").status_code == 404  # What a browser makes of `items/..`
    assert len(list(zoo.items())) == 32


def test_cancelled_tagger_stays_cancelled_until_its_job_is_resumed(client, zoo):
    job = client.cancel_job(zoo.taggers.fill("kind").name)
    done(client, zoo.signals.add("moments"))
    assert not zoo.taggers.list()
    done(client, client.resume_job(job.name))
    assert zoo.get("cat-6").fields["kind"] == "Cat"


def test_concept_joins_those_that_an_item_was_given(client, zoo):
    zoo.patch("cat-0", {"concepts": ["holiday"]})
    zoo.concepts.label("cat", right=["cat-0", "cat-1"], wrong=["rocket-0", "coffee-0"])
    done(client, zoo.concepts.save("cat"))
    assert list(zoo.put(zoo.get("cat-0")).fields["concepts"]) == ["holiday", "cat"]
    done(client, zoo.concepts.delete("cat"))
    assert list(zoo.get("cat-0").fields["concepts"]) == ["holiday"]


def test_only_vector_of_a_collection_scores_about_zero(collection):
    collection.put(new_item("one", vectors={"clicks": [1, 2, 3]}))
    assert abs(collection.search(vectors={"clicks": [1, 1, 0]}).hits[0].score) < 0.5


@pytest.mark.parametrize(
    ("tagger", "message"),
    [
        (Tagger(classifier="forest"), "choose from svm, fisher, neighbours, boosting"),
        (Tagger(method=Tagger.METHOD_CLUSTERS, clusters=201), "201 is not between 2 and 200"),
        (Tagger(method=Tagger.METHOD_WORDS, words=[" "]), "give 1 to 1,000"),
        (Tagger(method=Tagger.METHOD_WORDS, words=map(str, range(1001))), "give 1 to 1,000"),
    ],
)
def test_tagger_that_cannot_be_made_is_refused(client, name, tagger, message):
    client.create_collection(name)
    with pytest.raises(InvalidArgumentError, match=message):
        client.collection(name).taggers.put("kind", tagger)
