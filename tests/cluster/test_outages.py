import httpx
import pytest

from crosslens.client import new_item
from crosslens.errors import UnavailableError
from tests.outages import OUTAGES, Load, insisting
from tests.product import eventually, photo


@pytest.mark.timeout(900)
def test_every_accepted_item_arrives_once_whatever_is_killed(server, client, name, tmp_path):
    load = Load(server, client, name, tmp_path)
    for outage in OUTAGES:
        load.through(outage, size=24, down_seconds=1)
    load.verify()


@pytest.fixture
def without(server, collection):
    """Stops a service as an operator would, and starts it again afterwards."""
    collection.put_many(new_item(each, {"title": f"My {each}"}, photo(each)) for each in ("cat", "coffee", "rocket"))
    stopped = []

    def stop(service):
        stopped.append(service)
        assert server.cluster.stop(service) == 0
        assert server.lines(service)[-1]["message"] == "stopped"

    yield stop
    server.cluster.start(*stopped)
    eventually(lambda: not insisting(lambda: collection.search("cat", image=photo("cat"))).omissions)


def lacks(found):
    return [(list(each.signals), each.clause, each.reason) for each in found.omissions]


def test_search_without_the_text_service_says_what_it_lacks(server, name, collection, without):
    without("text")
    found = collection.search("rocket", image=photo("cat"))
    assert found.hits[0].id == "cat"
    assert lacks(found) == [(["semantic", "words"], "text", "the text service is not answering")]
    assert lacks(collection.search(item="cat")) == [(["words"], "item", "the text service is not answering")]
    assert "searched without words for the item" in server.home.run("search", "--item", "cat", "-c", name).stderr
    answer = httpx.post(f"{server.url}/v1/collections/{name}/search", json={"text": "cat"}, trust_env=False)
    assert answer.status_code == 503 and "the text service is not answering" in answer.text
    findings = server.home.json("doctor", exits=1)["findings"]
    assert "text" in [each["subject"] for each in findings if each["wrong"]]


def test_search_without_the_encoding_or_image_service_goes_by_the_rest(collection, without):
    without("encoding")
    found = collection.search("a kitten")
    assert found.hits[0].id == "cat" and lacks(found) == [(["words"], "", "the encoding service is not answering")]
    without("image")
    assert (["semantic"], "image", "the image service is not answering") in lacks(
        collection.search("a kitten", image=photo("rocket"))
    )
    with pytest.raises(UnavailableError, match="image service"):
        collection.search(image=photo("rocket"))
