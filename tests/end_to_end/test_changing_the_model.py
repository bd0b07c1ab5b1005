from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from crosslens.client import new_item
from crosslens.errors import CrosslensError
from crosslens.inference.models import DEFAULT_MODEL
from crosslens.v1.jobs_pb2 import Job
from tests.product import photo
from tests.tiny_model import save_tiny_clip


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    save_tiny_clip(folder := tmp_path_factory.mktemp("model"))
    return str(folder)


def test_searches_and_writes_go_on_while_the_model_changes(server, client, name, collection, ingest, album, tiny):
    ingest(album[0])
    client.wait(collection.taggers.by_words(["cat", "rocket"]))
    [cat] = collection.search(image=photo("cat"), limit=1).hits
    before = collection.search("a kitten").hits[0].signals["semantic"]
    with ThreadPoolExecutor(1) as pool:
        changing = pool.submit(server.home.run, "collections", "change-model", name, tiny)
        for number in count():
            assert not collection.put(new_item(f"note-{number}", {"title": "A note"})).errors
            [hit] = collection.search(image=photo("cat"), limit=1).hits
            assert hit.id == cat.id and hit.signals["semantic"] > 0.98
            if changing.done():
                break
        changing.result()
    changed = client.get_collection(name)
    assert (changed.model, changed.coming_model, changed.coming_signals, number > 1) == (tiny, "", [], True)
    hits = collection.search("a kitten", signals=["semantic"], limit=1000).hits
    assert len(hits) == changed.item_count == 11 + number and hits[0].signals["semantic"] != before
    assert not client.wait(collection.change_model("")).counts.failed
    assert client.get_collection(name).model == DEFAULT_MODEL
    assert collection.search("a kitten", filter="path:*").hits[0].signals["semantic"] == pytest.approx(before)


def test_model_stays_when_the_new_one_is_broken_or_items_cannot_be_read(client, name, collection, ingest, album, tiny):
    ingest(folder := album[0])
    with pytest.raises(CrosslensError):
        collection.change_model(str(folder))
    for path in folder.iterdir():  # Features that other tests have cached would stand in for the files.
        path.write_bytes(path.read_bytes() + name.encode())
    ingest(folder)
    folder.rename(folder.with_name("unplugged"))
    job = client.wait(collection.change_model(tiny))
    assert job.counts.failed == 10 and "The model is unchanged" in job.notices[0]
    assert job.state == Job.STATE_CALLED_OFF
    assert (client.get_collection(name).model, client.get_collection(name).coming_model) == (DEFAULT_MODEL, "")
    assert collection.search("a kitten").hits[0].fields["path"] == album[1]["cat"]
