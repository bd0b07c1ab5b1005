"""A folder and a bucket of real S3, held to one contract."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from crosslens.errors import UnavailableError
from crosslens.wiring.storage.blobs import content_key, open_blobs
from crosslens.wiring.storage.disposal import DELETED, DOUBTFUL, disposable_key, write_unless_deleted
from tests.clusters import servers


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with servers(tmp_path_factory.mktemp("s3"), ["s3"]) as running, pytest.MonkeyPatch.context() as patch:
        for name, value in running.environment("index").items():
            if name.startswith("AWS_"):
                patch.setenv(name, value)
        yield running


@pytest.fixture(params=["path", "file", "s3"])
def blobs(request, tmp_path, name):
    if request.param == "s3":
        request.getfixturevalue("s3")
    return open_blobs(
        {"path": str(tmp_path), "file": f"file://{tmp_path}", "s3": f"s3://crosslens/{name}"}[request.param]
    )


def test_blob_is_read_as_it_was_last_written_until_it_is_deleted(blobs):
    key = "features/sift 1,5=é@2/ab/abc"
    for data in (b"first", bytes(6_000_000)):
        blobs.write(key, data, durable=True)
        assert blobs.read(key) == data
    assert blobs.exists(key)
    assert blobs.keys_under("features") == [key]
    assert -2 < blobs.age(key) < 60
    blobs.delete(key)
    blobs.delete(key)
    assert (blobs.read(key), blobs.exists(key)) == (None, False)
    with pytest.raises(FileNotFoundError):
        blobs.age(key)


def test_file_that_has_no_digest_has_no_blob(blobs):
    blobs.write(content_key("c", "fetched", "abc"), b"1")
    key = content_key("c", "fetched", "")
    assert (blobs.read(key), blobs.exists(key)) == (None, False)


def test_prefix_is_a_whole_folder(blobs):
    for key in ("top/a/1", "top/a/deep/2", "top/ab/3", "top/4"):
        blobs.write(key, b"1")
    assert blobs.folders_under("top") == ["top/a", "top/ab"]
    assert sorted(blobs.keys_under("top/a")) == ["top/a/1", "top/a/deep/2"]
    blobs.delete_under("top/a")
    blobs.delete_under("none")
    assert sorted(blobs.keys_under("top")) == ["top/4", "top/ab/3"]
    assert blobs.keys_under("none") == blobs.folders_under("none") == []


def test_neither_writing_nor_deleting_fails_when_they_meet(tmp_path):
    blobs = open_blobs(str(tmp_path))
    with ThreadPoolExecutor(4) as threads:
        for _ in range(60):
            writes = [threads.submit(blobs.write, f"top/a/{n % 3}/{n}", b"1") for n in range(40)]
            deletes = [threads.submit(blobs.delete_under, "top/a")]
            writes += [threads.submit(blobs.write, f"top/a/{n % 3}/{n}", b"2") for n in range(40)]
            for each in (*writes, *deletes):
                each.result()
    blobs.delete_under("top/a")
    assert blobs.folders_under("top") == []


@pytest.mark.parametrize(("mark", "kept"), [(None, b"1"), (DOUBTFUL, b"1"), (DELETED, None)])
def test_late_blob_goes_only_if_its_collection_is_known_to_be_deleted(blobs, mark, kept):
    if mark:
        blobs.write(disposable_key("c"), mark)
    write_unless_deleted(blobs, "c", key := content_key("c", "passages", "abc"), b"1")
    assert blobs.read(key) == kept


def test_wrong_credentials_are_named(s3, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(UnavailableError, match="refuses the AWS_ credentials"):
        open_blobs("s3://crosslens").write("a", b"1")
