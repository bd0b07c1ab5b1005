import itertools
import os
import shutil
import signal

import pytest

from crosslens.errors import NotFoundError
from tests.product import NOTHING, eventually, photo


def by_path(collection):
    return {item.fields["path"]: item for item in collection.items()}


def rows(path, numbers):
    path.write_text("id,title\n" + "".join(f"{number},Sock\n" for number in numbers))
    return path


def test_moved_renamed_and_copied_files_cost_no_inference_and_keep_their_labels(ingest, collection, album, server):
    folder, paths = album
    ingest(folder)
    for subject in ("cat", "coins"):
        collection.patch(by_path(collection)[paths[subject]].id, {"label": f"my {subject}"})
    before = server.home.inferences()
    (folder / "pets").mkdir()
    os.replace(paths["cat"], folder / "pets/IMG_0100.jpg")
    shutil.move(paths["coins"], folder / "IMG_0101.jpg", copy_function=shutil.copyfile)
    os.utime(folder / "IMG_0101.jpg", (1, 1))
    shutil.copy(paths["rocket"], folder / "IMG_0102.jpg")
    assert ingest(folder) == NOTHING | {"added": 3, "removed": 2, "unchanged": 8}
    assert server.home.inferences() == before
    labelled = {item.fields["label"]: item for item in collection.items() if "label" in item.fields}
    assert labelled["my cat"].fields["path"] == str(folder / "pets/IMG_0100.jpg")
    assert labelled["my coins"].fields["path"] == str(folder / "IMG_0101.jpg")
    assert collection.picture(labelled["my cat"].id, thumbnail=True)


def test_file_moved_to_another_source_keeps_its_labels(ingest, collection, album, tmp_path):
    folder, paths = album
    ingest(folder)
    collection.patch(by_path(collection)[paths["cat"]].id, {"label": "Tibbles"})
    (tmp_path / "best").mkdir()
    moved = shutil.move(paths["cat"], tmp_path / "best")
    assert ingest(tmp_path / "best") == NOTHING | {"added": 1, "removed": 1}
    assert collection.search("tibbles", signals="words").hits[0].fields["path"] == moved


def test_copies_of_an_unplugged_source_are_not_taken_for_moves(ingest, album, tmp_path):
    folder, _ = album
    ingest(folder)
    folder.rename(tmp_path / "copy")
    folder.mkdir()
    assert ingest(tmp_path / "copy") == NOTHING | {"added": 10}


def test_renamed_source_is_told_how_to_follow(ingest, collection, name, server, album, tmp_path):
    folder, _ = album
    ingest(folder)
    said = server.home.run("ingest", new := folder.rename(tmp_path / "renamed"), "-c", name).stderr
    assert f"10 of the new files were also in {folder}, which is missing" in said and "--moved-from" in said
    assert "missing" not in server.home.run("ingest", new, "--moved-from", folder, "-c", name).stderr
    assert len(by_path(collection)) == 10


def test_whole_source_can_be_relocated(ingest, client, collection, name, album, server, tmp_path):
    folder, paths = album
    ingest(folder, "--exclude", "IMG_0000.jpg")
    collection.patch(by_path(collection)[paths["cat"]].id, {"label": "Tibbles"})
    before, new = server.home.inferences(), folder.rename(tmp_path / "elsewhere")
    (new / "IMG_0009.jpg").unlink()
    ingest(new, "--moved-from", folder)
    assert ingest(new, "--prune") == NOTHING | {"removed": 1, "unchanged": 8, "skipped": 1}
    assert [(s.location, s.exclude) for s in client.get_collection(name).sources] == [(str(new), ["IMG_0000.jpg"])]
    assert collection.search("tibbles").hits[0].fields["path"] == str(new / "IMG_0002.jpg")
    assert server.home.inferences() == before


@pytest.mark.parametrize("header", ["id,title,image\n1,", "title,image\n"])
def test_relocated_catalogue_keeps_its_patches(ingest, collection, album, tmp_path, header):
    folder, _ = album
    (folder / "shop.csv").write_text(f"{header}Cat,IMG_0002.jpg")
    ingest(folder / "shop.csv")
    collection.patch(next(collection.items()).id, {"note": "mine"})
    new = folder.rename(tmp_path / "elsewhere")
    ingest(new / "shop.csv", "--moved-from", folder / "shop.csv")
    [item] = collection.items()
    assert (item.fields["note"], item.pictures[0].path) == ("mine", str(new / "IMG_0002.jpg"))


def test_prune_removes_only_what_has_gone_from_that_source(ingest, collection, album, server, tmp_path):
    folder, paths = album
    shop = rows(tmp_path / "shop.csv", [1, 2])
    ingest(folder, shop)
    thumbnails = len(list(server.home.find_blobs("collections/*/thumbnails/*/*")))
    os.unlink(paths["cat"])
    rows(shop, [1])
    assert ingest(folder)["removed"] == 0
    assert ingest(folder, "--prune") == NOTHING | {"removed": 1, "unchanged": 9}
    assert len(list(server.home.find_blobs("collections/*/thumbnails/*/*"))) == thumbnails - 1
    assert collection.get("2")
    assert ingest(shop, "--prune") == NOTHING | {"removed": 1, "unchanged": 1}
    with pytest.raises(NotFoundError):
        collection.get("2")


def test_missing_empty_or_damaged_source_prunes_nothing(ingest, server, client, name, album, tmp_path):
    folder, _ = album
    shop = rows(tmp_path / "shop.csv", [1, 2, 3])
    ingest(folder, shop)
    shutil.rmtree(folder)
    assert "cannot be read" in server.home.run("ingest", folder, "--prune", "-c", name, exits=2).stderr
    folder.mkdir()
    assert "nothing was pruned" in ingest(folder, "--prune", "--yes", exits=1)["failures"][0]["reason"]
    shop.write_text('id,title\n1,Sock\n2,"Sock\n')
    assert "nothing was pruned" in ingest(shop, "--prune", "--yes", exits=1)["failures"][-1]["reason"]
    assert client.get_collection(name).item_count == 13


def test_pruning_over_a_fifth_of_a_large_source_needs_confirming(ingest, tmp_path):
    ingest(shop := rows(tmp_path / "shop.csv", range(100)))
    assert ingest(rows(shop, range(80)), "--prune")["removed"] == 20
    refused = ingest(rows(shop, range(63)), "--prune", exits=1)
    assert (refused["removed"], "17 of its 80" in refused["failures"][0]["reason"]) == (0, True)
    assert ingest(shop, "--prune", "--yes")["removed"] == 17


def test_exclude_is_remembered_also_for_a_folder_above(ingest, album, tmp_path):
    folder, paths = album
    (folder / "Private").mkdir()
    shutil.move(paths["cat"], folder / "Private")
    assert ingest(folder, "--exclude", "private/") == NOTHING | {"added": 9, "skipped": 1}
    assert ingest(folder)["added"] == ingest(tmp_path)["added"] == 0
    assert ingest(folder, "--forget")["added"] == 1
    assert ingest(folder, "--exclude", folder / "Private", "--prune")["removed"] == 1


def test_thumbnails_and_vectors_outlast_the_pictures_going_offline(ingest, collection, album, tmp_path):
    folder, _ = album
    shop = tmp_path / "shop.csv"
    shop.write_text("id,title,image\n1,Item,album/IMG_0002.jpg\n2,Item,album/IMG_0003.jpg")
    ingest(shop)
    folder.rename(tmp_path / "unplugged")
    shop.write_text(shop.read_text().replace("Item", "Thing"))
    assert ingest(shop) == NOTHING | {"updated": 2}
    assert collection.search(image=photo("cat")).hits[0].signals["semantic"] > 0.99
    assert collection.picture("1", thumbnail=True).startswith(b"\xff\xd8")
    with pytest.raises(NotFoundError, match="its thumbnail can"):
        collection.picture("1")


def test_watch_follows_new_and_deleted_files_and_never_writes_to_the_source(server, client, name, album):
    folder, paths = album
    watcher = server.home.start("ingest", folder, "--watch", "--prune", "-c", name)
    assert watcher.stdout.readline() == "10 added\n"
    os.unlink(paths["cat"])
    (folder / "notes.txt").write_text("Remember the sunscreen")
    wanted = {*paths.values(), str(folder / "notes.txt")} - {paths["cat"]}
    eventually(lambda: by_path(client.collection(name)).keys() == wanted)
    watcher.send_signal(signal.SIGINT)
    assert "Traceback" not in watcher.communicate()[1]
    assert set(map(str, folder.iterdir())) == wanted


def labels_of(collection):
    return {
        os.path.basename(path): item.fields["label"]
        for path, item in by_path(collection).items()
        if "label" in item.fields
    }


def test_labels_follow_their_photos_when_files_are_renumbered_swapped_or_pruned(ingest, collection, tmp_path):
    def move(*names):
        for new, old in itertools.pairwise(names):
            (tmp_path / f"{old}.jpg").rename(tmp_path / f"{new}.jpg")

    for number, subject in enumerate(("cat", "horse", "rocket"), 1):
        (tmp_path / f"{number}.jpg").write_bytes(photo(subject))
    ingest(tmp_path)
    for number, label in ((1, "Tibbles"), (2, "Dobbin")):
        collection.patch(by_path(collection)[str(tmp_path / f"{number}.jpg")].id, {"label": label})
    move(4, 3, 2, 1)
    (tmp_path / "1.jpg").write_bytes(photo("coins"))
    ingest(tmp_path)
    assert labels_of(collection) == {"2.jpg": "Tibbles", "3.jpg": "Dobbin"}
    move(9, 2, 4, 9)
    ingest(tmp_path)
    assert labels_of(collection) == {"4.jpg": "Tibbles", "3.jpg": "Dobbin"}
    (tmp_path / "3.jpg").write_bytes(photo("horse") + b"edited")
    (tmp_path / "4.jpg").unlink()
    ingest(tmp_path, "--prune")
    (tmp_path / "7.jpg").write_bytes(photo("cat"))
    ingest(tmp_path)
    assert labels_of(collection) == {"7.jpg": "Tibbles", "3.jpg": "Dobbin"}
    assert [hit.fields["path"] for hit in collection.search("tibbles", signals="words").hits] == [
        str(tmp_path / "7.jpg")
    ]


def test_folder_that_is_suddenly_empty_is_pruned_only_when_confirmed(ingest, album):
    folder, paths = album
    (folder / "nas/2019").mkdir(parents=True)
    for subject in ("cat", "coins"):
        shutil.move(paths[subject], folder / "nas/2019")
    ingest(folder)
    shutil.rmtree(folder / "nas/2019")
    assert "suddenly empty" in ingest(folder, "--prune", exits=1)["failures"][0]["reason"]
    assert ingest(folder, "--prune", "--yes")["removed"] == 2


def test_relocating_to_a_folder_without_the_files_is_refused(ingest, server, name, album, tmp_path):
    ingest(album[0])
    (tmp_path / "wrong").mkdir()
    refused = server.home.run("ingest", tmp_path / "wrong", "--moved-from", album[0], "-c", name, exits=2)
    assert "has none of the files" in refused.stderr


def test_catalogue_that_takes_over_anothers_ids_says_so(ingest, server, name, tmp_path):
    ingest(rows(tmp_path / "a.csv", [1]))
    (tmp_path / "b.csv").write_text("id,title\n1,Lamp")
    assert "a.csv were replaced" in server.home.run("ingest", tmp_path / "b.csv", "-c", name).stderr
