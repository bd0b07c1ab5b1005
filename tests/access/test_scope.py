import re

import pytest

from crosslens.client import new_item
from crosslens.errors import NotFoundError, PermissionDeniedError
from crosslens.v1.items_pb2 import Item, Picture
from crosslens_gateway.http.routes import bindings
from tests.product import photo

OWN = ["own-a", "own-b", "own-unmade"]


@pytest.fixture(scope="module")
def jobs(keyed):
    """The names of two jobs in each of three collections, oldest first."""
    source = keyed.ca_file.with_name("root") / "items.csv"
    source.write_text("id,title\n1,Cup\n")
    for each in ("own-a", "own-a2", "own-b"):
        keyed.admin.create_collection(each, signals=["words"])
    started = [(each, keyed.admin.collection(each).ingest(source)) for each in ("own-a", "own-a2", "own-b") * 2]
    return [(each, keyed.admin.wait(job).name) for each, job in started]


@pytest.fixture(scope="module")
def secret(keyed, jobs):
    return keyed.key(admin=True, collections=OWN)


def walk(keyed, secret, resource):
    found, token = [], ""
    while True:
        page = keyed.http("GET", f"/v1/{resource}", secret, params={"page_size": 1, "page_token": token}).json()
        found += [each["name"] for each in page[resource]]
        if not (token := page["next_page_token"]):
            return found


def test_other_collection_is_refused_alike_whether_or_not_it_exists(keyed, secret):
    for binding in bindings():
        if "{collection}" in binding.path:
            paths = [re.sub(r"\{\w+\}", "1", binding.path.replace("{collection}", c)) for c in ("own-a2", "own-a3")]
            there, missing = (keyed.http(binding.verb, path, secret) for path in paths)
            assert (there.status_code, there.text) == (403, missing.text.replace("own-a3", "own-a2")), binding.path
    assert keyed.http("POST", "/v1/collections?collection_id=own-a2", secret).status_code == 403
    assert keyed.http("GET", "/v1/collections/own-a/items/1", secret).status_code == 200


def test_lists_hold_only_its_own(keyed, secret, jobs):
    assert walk(keyed, secret, "collections") == ["collections/own-a", "collections/own-b"]
    assert walk(keyed, secret, "jobs") == [job for each, job in reversed(jobs) if each in OWN]
    assert keyed.http("GET", "/v1/jobs?collection=collections/own-a2", secret).status_code == 403


def test_job_of_another_collection_seems_not_to_exist(keyed, secret, jobs):
    own, other = (job.removeprefix("jobs/") for _, job in jobs[:2])
    assert keyed.http("GET", f"/v1/jobs/{own}", secret).status_code == 200
    for binding in bindings():
        if "{job}" in binding.path:
            there, missing = (keyed.http(binding.verb, binding.path.format(job=n), secret) for n in (other, 9999))
            assert (there.status_code, there.text) == (404, missing.text.replace("9999", other))


def test_missing_collection_does_not_list_the_others(keyed, secret):
    for limited in (secret, keyed.key()):
        with keyed.client(limited) as client, pytest.raises(NotFoundError) as caught:
            client.collection("own-unmade").search("cup")
        assert str(caught.value) == 'there is no collection "own-unmade"'


def test_picture_is_copied_only_from_its_own_collections(keyed, secret):
    theirs, ours = (
        keyed.admin.collection(each).put(new_item("p", {"title": "A"}, [photo("coffee")]), wait=False).pictures[0].name
        for each in ("own-a2", "own-b")
    )
    with keyed.client(secret) as client:
        own = client.collection("own-a")
        for put in (own.put, lambda item: own.put_many([item])):
            with pytest.raises(PermissionDeniedError):
                put(Item(id="copy", pictures=[Picture(name=theirs)]))
        assert own.put(Item(id="copy", pictures=[Picture(name=ours)]), wait=False).pictures


def test_keys_are_for_an_admin_of_all_collections(keyed, secret):
    for verb, path in (("GET", "/v1/keys"), ("POST", "/v1/keys?key_id=more"), ("DELETE", "/v1/keys/owner")):
        assert keyed.http(verb, path, secret).status_code == 403


def test_model_folder_must_be_under_a_root(keyed, secret, tmp_path, name):
    link = keyed.ca_file.with_name("root") / "link"
    link.symlink_to(tmp_path)
    for model in (tmp_path, link, link.parent / "..", f"transformers:{tmp_path}", "../model", "~", "."):
        with pytest.raises(PermissionDeniedError):
            keyed.admin.create_collection(name, model=str(model))
    inside = keyed.http("POST", f"/v1/collections?collection_id={name}", keyed.secret, json={"model": str(link.parent)})
    assert inside.status_code == 400  # It is let through, and holds no model.
    with keyed.client(secret) as client, pytest.raises(PermissionDeniedError):
        client.create_collection("own-unmade", model="someone/model")
