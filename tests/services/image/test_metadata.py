import io
import json
import struct

import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin
from PIL.ExifTags import GPS, IFD, Base

from crosslens_image.metadata import describe
from crosslens_image.metadata.gazetteer import nearest_town
from tests.product import DATA, needs_data

SIZE = {"width": 64, "height": 48}
PARIS = {GPS.GPSLatitudeRef: "N", GPS.GPSLatitude: (48, 51, 30), GPS.GPSLongitudeRef: "E", GPS.GPSLongitude: (2, 18, 0)}
NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "ext": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "mwg": "http://www.metadataworkinggroup.com/schemas/regions/",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
}


def exif(photo=None, gps=None, **main):
    tags = Image.Exif()
    tags.update({Base[name]: value for name, value in main.items()})
    tags.update({pointer: child for pointer, child in ((IFD.Exif, photo), (IFD.GPSInfo, gps)) if child})
    return tags.tobytes()


def xmp(body="", attributes=""):
    namespaces = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    return f"<rdf:RDF {namespaces}><rdf:Description {attributes}>{body}</rdf:Description></rdf:RDF>".encode()


def bag(name, *entries):
    return f"<{name}><rdf:Bag>{''.join(f'<rdf:li>{entry}</rdf:li>' for entry in entries)}</rdf:Bag></{name}>"


def picture(format="JPEG", **options):
    file, pixels = io.BytesIO(), Image.new("RGB", (64, 48))
    if format == "PNG":
        options["pnginfo"] = PngImagePlugin.PngInfo()
        options["pnginfo"].add_itxt("XML:com.adobe.xmp", options.pop("xmp").decode(), zip=True)
    if format == "TIFF":
        tags = Image.Exif()
        tags.load(options["exif"])
        tags[Base.XMLPacket] = options.pop("xmp")
        options["exif"] = tags.tobytes()
    pillow_heif.from_pillow(pixels).save(file, **options) if format == "HEIC" else pixels.save(file, format, **options)
    return file.getvalue()


def with_iptc(*sets):
    block = b"".join(struct.pack(">BBBH", 0x1C, record, number, len(value)) + value for record, number, value in sets)
    body = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + struct.pack(">I", len(block)) + block
    return picture(extra=b"\xff\xed" + struct.pack(">H", len(body) + 2) + body)


def full(format):
    tags = exif({Base.DateTimeOriginal: "2019:07:14 16:05:09"}, PARIS, Make="Canon", Model="Canon EOS 40D")
    return picture(format, exif=tags, xmp=xmp(bag("dc:subject", "fête", "tower")))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIC"])
def test_every_container_gives_the_same_fields(format):
    assert describe(full(format), []) == SIZE | {
        "date": "2019-07-14T16:05:09",
        "camera": "Canon EOS 40D",
        "location": {"lat": 48.858333, "lon": 2.3},
        "keywords": ["fête", "tower"],
        "town": "Paris",
        "region": "Île-de-France",
        "country": "France",
    }


def test_cr3_keeps_each_directory_in_a_box():
    def box(name, body):
        return struct.pack(">I", len(body) + 8) + name + body

    main, photo = (
        exif(Model="Canon EOS R", Orientation=8, ImageWidth=60, ImageLength=40),
        exif(DateTimeOriginal="2020:02:03 04:05:06"),
    )
    data = box(b"ftyp", b"crx ") + box(b"moov", box(b"CMT1", main[6:]) + box(b"CMT2", photo[6:]))
    assert describe(data, []) == {"camera": "Canon EOS R", "date": "2020-02-03T04:05:06", "width": 40, "height": 60}


@pytest.mark.parametrize(
    ("make", "model", "camera"),
    [
        ("NIKON CORPORATION", "NIKON D70", "NIKON D70"),
        ("OLYMPUS IMAGING CORP.  ", "E-M5 ", "OLYMPUS E-M5"),
        ("Apple", "iPhone 7", "Apple iPhone 7"),
        ("", "Pixel", "Pixel"),
    ],
)
def test_the_make_is_given_once(make, model, camera):
    assert describe(picture(exif=exif(Make=make, Model=model)), [])["camera"] == camera


@pytest.mark.parametrize(
    "tags",
    [
        *(
            exif({Base.DateTimeOriginal: date})
            for date in (
                "0000:00:00 00:00:00",
                "    :  :  ",
                "2019:13:45 10:00:00",
                "1970:01:01 00:00:00",
                "9999:01:02",
            )
        ),
        *(exif(ImageDescription=text) for text in ("OLYMPUS DIGITAL CAMERA   ", "SONY DSC", "IMG_0042.JPG", "   ")),
        exif({Base.UserComment: bytes(8) + b"\x01\x02\x03"}),
        exif(gps=PARIS | {GPS.GPSLatitude: (0, 0, 0), GPS.GPSLongitude: (0, 0, 0)}),
        exif(gps=PARIS | {GPS.GPSLatitude: (91, 0, 0)}),
    ],
    ids=lambda _: "",
)
def test_placeholders_are_dropped(tags):
    assert describe(picture(exif=tags), []) == SIZE


def test_windows_tags_and_user_comment():
    wide = {"XPTitle": "Été\0".encode("utf-16-le"), "XPKeywords": "海;dog\0".encode("utf-16-le")}
    tags = exif({Base.UserComment: b"UNICODE\0" + "Zoë swims".encode("utf-16-be")}, ImageDescription="SONY DSC", **wide)
    expected = {"title": "Été", "keywords": ["海", "dog"], "description": "Zoë swims"}
    assert describe(picture(exif=tags), []) == SIZE | expected


@pytest.mark.parametrize(("declaration", "encoding"), [([], "cp1252"), ([(1, 90, b"\x1b%G")], "utf-8")])
def test_iptc(declaration, encoding):
    sets = {5: "Café", 120: "A\r\nterrace", 25: "crème", 90: "Nîmes", 55: "20010203", 60: "040506+0100"}
    data = with_iptc(*declaration, *((2, number, text.encode(encoding)) for number, text in sets.items()))
    expected = {"title": "Café", "description": "A terrace", "keywords": ["crème"], "town": "Nîmes"}
    assert describe(data, []) == SIZE | expected | {"date": "2001-02-03T04:05:06"}


RICH_XMP = xmp(
    '<dc:title><rdf:Alt><rdf:li xml:lang="de">Hund</rdf:li>'
    '<rdf:li xml:lang="x-default">Dog</rdf:li></rdf:Alt></dc:title>'
    + bag("lr:hierarchicalSubject", "Animals|Dog")
    + bag("ext:PersonInImage", "Ada")
    + bag(
        "mwg:RegionList",
        '<rdf:Description mwg:Name="Bo" mwg:Type="Face"/>',
        '<rdf:Description mwg:Name="x" mwg:Type="Focus"/>',
    )
    + bag(
        "MPReg:Regions",
        "<MPReg:PersonDisplayName>Cy</MPReg:PersonDisplayName>",
        '<rdf:Description MPReg:PersonDisplayName="ada"/>',
    ),
    'exif:GPSLatitude="33,51.42S" exif:GPSLongitude="151,12,54E" exif:DateTimeOriginal="2018-01-02T03:04:05.6+11:00"',
)


@pytest.mark.parametrize("sidecar", [RICH_XMP, RICH_XMP + b"\0\0", RICH_XMP.decode().encode("utf-16")], ids=range(3))
def test_an_xmp_sidecar_wins_and_lists_are_joined(sidecar):
    assert describe(full("JPEG"), [sidecar]) == SIZE | {
        "date": "2018-01-02T03:04:05",
        "camera": "Canon EOS 40D",
        "location": {"lat": -33.857, "lon": 151.215},
        "title": "Dog",
        "keywords": ["fête", "tower", "Animals", "Dog"],
        "people": ["Ada", "Bo", "Cy"],
        "town": "Sydney",
        "region": "New South Wales",
        "country": "Australia",
    }


def test_takeout_gives_a_date_only_where_the_file_has_none():
    record = {
        "title": "beach.jpg",
        "description": "First swim",
        "photoTakenTime": {"timestamp": "1563113109"},
        "geoData": {"latitude": 0.0, "longitude": 0.0},
        "people": [{"name": "Ada"}],
    }
    sidecar, added = json.dumps(record).encode(), {"description": "First swim", "people": ["Ada"]}
    assert describe(picture(), [sidecar]) == SIZE | added | {"date": "2019-07-14T14:05:09"}
    assert describe(full("JPEG"), [sidecar]) == describe(full("JPEG"), []) | added


def test_entities_are_not_expanded():
    assert describe(picture(), [b'<!DOCTYPE r [<!ENTITY e "boom">]>' + xmp(bag("dc:subject", "&e;"))]) == SIZE


def test_texts_and_lists_are_bounded():
    sidecar = xmp(bag("dc:subject", "k" * 9999, *range(9999)) + bag("dc:description", "word " * 99_999))
    fields = describe(picture(), [sidecar, b'{"people":' + b"[" * 99_999, xmp("<dc:a>" * 50_000)])
    assert (len(fields["keywords"]), len(fields["keywords"][0]), len(fields["description"])) == (256, 256, 4000)


def mangled(original):
    changes = st.dictionaries(st.integers(0, min(len(original), 1000) - 1), st.integers(0, 255), max_size=12)
    return changes.map(lambda changed: bytes(changed.get(at, byte) for at, byte in enumerate(original)))


KEYS = ["description", "people", "name", "geoData", "latitude", "longitude", "photoTakenTime", "timestamp"]
RECORDS = st.dictionaries(
    st.sampled_from(KEYS),
    st.recursive(
        st.none() | st.integers() | st.floats() | st.text(st.characters()),
        lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS), inner),
        max_leaves=6,
    ),
    max_size=3,
)


@given(
    st.one_of(*map(mangled, (full("JPEG"), full("PNG"), full("WEBP"), with_iptc((2, 25, b"dog"))))),
    mangled(RICH_XMP),
    RECORDS,
)
def test_damaged_metadata_gives_valid_fields(data, packet, record):
    fields = describe(data, [packet, json.dumps(record).encode()])
    assert json.loads(json.dumps(fields, allow_nan=False, ensure_ascii=False).encode()) == fields
    assert all(fields.values())


@pytest.mark.parametrize(
    ("latitude", "longitude", "town"),
    [
        (40.758, -73.9855, "New York City"),
        (51.5007, -0.1246, "London"),
        (35.6595, 139.7005, "Tokyo"),
        (52.516, 13.378, "Berlin"),
        (14.59, 120.975, "Manila"),
        (48.805, 2.12, "Versailles"),
        (37.804, -122.27, "Oakland"),
        (42.305, -83.02, "Windsor"),
    ],
)
def test_a_city_outranks_its_districts_but_not_its_neighbours(latitude, longitude, town):
    assert nearest_town(latitude, longitude).town == town


def test_oceans_poles_and_the_date_line():
    assert nearest_town(30, -40) is nearest_town(90, 0) is nearest_town(-90, 180) is None
    assert nearest_town(-16.8, -179.99).country == "Fiji"


@needs_data
def test_a_real_camera_file():
    fields = describe((DATA / "formats/exif-samples/jpg/gps/DSCN0010.jpg").read_bytes(), [])
    assert (fields["date"], fields["camera"], fields["town"]) == (
        "2008-10-22T16:28:39",
        "NIKON COOLPIX P6000",
        "Arezzo",
    )
