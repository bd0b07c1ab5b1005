import json
import os
import shutil

import pytest
from PIL import Image

from crosslens.fields import from_struct
from tests.product import DATA, DEMO, NOTHING, needs_data, photo


def first(collection, text, **options):
    return os.path.basename(collection.search(text, **options).hits[0].fields["path"])


def test_same_picture_in_any_form_and_under_any_name_is_the_same_hit(ingest, collection, tmp_path):
    picture, exif = Image.open(DEMO / "cat.jpg"), Image.Exif()
    exif[0x0112] = 6
    picture.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "turned.JPEG", exif=exif, quality=100, subsampling=0)
    picture.convert("CMYK").save(tmp_path / "cmyk.jpg", quality=95)
    for file, kind in {"a.PNG": "png", "b.jpg": "webp", "c.tif": "tiff", "d.dat": "jpeg", "e": "png"}.items():
        picture.save(tmp_path / file, kind, quality=95) if kind != "tiff" else picture.save(tmp_path / file)
    (tmp_path / "unended.jpg").write_bytes(photo("cat")[:-2])
    assert ingest(tmp_path) == NOTHING | {"added": 8}
    assert all(hit.signals["semantic"] > 0.98 for hit in collection.search(image=photo("cat")).hits)


@needs_data
def test_sample_files_of_every_format_are_read(ingest):
    report = ingest(DATA / "formats/pillow", DATA / "formats/exif-samples/heic", DATA / "formats/exif-samples/tiff")
    assert (report["failed"], report["added"] > 38) == (0, True)


def test_metadata_sidecars_and_names_become_fields_and_words(ingest, collection, album):
    folder, paths = album
    exif = Image.Exif()
    exif[0x010F], exif[0x0110], exif[0x010E] = "Apple", "iPhone 12", "Grandma's birthday"
    exif.get_ifd(0x8769)[0x9003] = "2019:07:14 16:05:09"
    exif.get_ifd(0x8825).update({1: "N", 2: (48.0, 51.0, 30.0), 3: "E", 4: (2.0, 21.0, 0.0)})
    Image.open(paths["grass"]).save(folder / "IMG_0042.jpg", exif=exif)
    (folder / "Zanzibar 2011").mkdir()
    shutil.move(paths["bricks"], folder / "Zanzibar 2011/DSC01234.JPG")
    shutil.move(paths["coins"], folder / "uncleBartholomew_20200131_02.jpg")
    sidecar = folder / "IMG_0002.jpg.supplemental-metadata.json"
    sidecar.write_text(json.dumps({"title": "IMG_0002.jpg", "people": [{"name": "Philippa"}]}))
    assert ingest(folder) == NOTHING | {"added": 11}
    fields = from_struct(collection.search("birthday in paris").hits[0].fields)
    assert (fields["date"], fields["camera"], fields["country"]) == ("2019-07-14T16:05:09", "Apple iPhone 12", "France")
    assert (fields["folder"], fields["size"]) == ("album", (folder / "IMG_0042.jpg").stat().st_size)
    assert first(collection, "zanzibar 2011", signals="words") == "DSC01234.JPG"
    assert first(collection, "bartholomew", signals="words") == "uncleBartholomew_20200131_02.jpg"
    assert first(collection, "philippa", signals="words") == "IMG_0002.jpg"
    assert not collection.search("img dsc jpg apple", signals="words").hits
    sidecar.write_text(json.dumps({"title": "IMG_0002.jpg", "people": [{"name": "Rosalind"}]}))
    assert ingest(folder) == NOTHING | {"updated": 1, "unchanged": 10}
    assert first(collection, "rosalind philippa", signals="words") == "IMG_0002.jpg"


def test_other_files_and_system_folders_are_skipped_and_a_raw_joins_its_jpeg(ingest, collection, server, name, album):
    folder, paths = album
    for hidden in (".thumbs", "@eaDir", "#recycle"):
        (folder / hidden).mkdir()
        shutil.copy(paths["cat"], folder / hidden)
    (folder / "tax.pdf").write_bytes(b"%PDF-1.4")
    (folder / "IMG_0002.CR2").write_bytes(b"never read, since its JPEG is")
    assert ingest(folder) == NOTHING | {"added": 10, "skipped": 4}
    assert collection.search("a cat").hits[0].fields["raw_path"] == str(folder / "IMG_0002.CR2")
    assert "1 .pdf" in server.home.run("ingest", folder, "-c", name).stderr


@pytest.mark.parametrize(
    ("file", "layout"),
    [("diary.txt", "{}"), ("diary.md", "# Diary\n\n{}"), ("diary.HTML", "<script>zeppelin()</script><p>{}</p>")],
)
def test_end_of_a_long_text_is_found_and_the_hit_shows_the_passage(ingest, collection, album, file, layout):
    folder, _ = album
    days = "".join(f"On day {number} it rained, and we stayed indoors and played cards. " for number in range(60))
    (folder / file).write_text(layout.format(days + "At last a humpback whale breached beside our boat."))
    ingest(folder)
    hit = collection.search("a humpback whale").hits[0]
    assert (os.path.basename(hit.fields["path"]), "whale breached" in hit.part.passage) == (file, True)
    assert not collection.search("zeppelin", signals="words").hits
    assert first(collection, "a cat") == "IMG_0002.jpg"


def test_passage_with_the_words_beats_the_nearest_picture_but_not_a_picture_of_the_thing(ingest, collection, album):
    folder, _ = album
    filler = "It rained all week, so we stayed indoors, played cards, read old letters and argued about the bill. "
    (folder / "diary.txt").write_text(
        f"{filler}The cat hid when the auditor came to review our pension ledger. {filler}"
    )
    ingest(folder)
    assert [first(collection, text) for text in ("pension", "auditor", "a cat")] == [
        "diary.txt",
        "diary.txt",
        "IMG_0002.jpg",
    ]
