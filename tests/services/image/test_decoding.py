import io
import struct
from contextlib import closing
from functools import partial

import numpy as np
import pillow_heif
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageDraw, ImageOps

from crosslens.errors import UnreadableFileError
from crosslens.media import PICTURE_SUFFIXES, RAW_SUFFIXES
from crosslens.wiring.children import Children
from crosslens_image.decoding import decode
from crosslens_image.metadata import describe
from tests.product import DATA, DEMO, needs_data

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:PIL")

PHOTO = (
    Image.open(sorted(DEMO.iterdir())[0]).convert("RGB").resize((30, 20)).resize((240, 160), Image.Resampling.BICUBIC)
)
PHOTO.info = {}
GREY = np.asarray(PHOTO.convert("L"))


def saved(picture, format, **options):
    file = io.BytesIO()
    if format == "HEIC":  # from_pillow would turn the pixels and reset the orientation.
        pillow_heif.encode(picture.mode, picture.size, picture.tobytes(), file, **options)
    else:
        picture.save(file, format, **options)
    return file.getvalue()


def distance(picture, expected=PHOTO):
    assert (picture.mode, picture.size) == ("RGB", expected.size)
    return np.abs(np.asarray(picture, float) - np.asarray(expected.convert("RGB"))).mean()


def ten_bit_heic():
    file = io.BytesIO()
    pillow_heif.encode("RGB;16", PHOTO.size, (np.asarray(PHOTO, np.uint16) * 257).tobytes(), file, quality=90)
    assert pillow_heif.open_heif(file).info["bit_depth"] == 10
    return file.getvalue()


def tiff(*pages):
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        for pixels, options in pages:
            writer.write(np.asarray(pixels), **options)
    return file.getvalue()


def dng(preview, orientation):
    """As cameras write them: a thumbnail first, and under it the sensor's data and a JPEG."""
    sensor = np.zeros((320, 480), np.uint16)
    sensor[:, :240] = 50_000
    tags = [(50706, "B", 4, (1, 4, 0, 0)), (274, "H", 1, orientation), (271, "s", 0, "Acme"), (272, "s", 0, "One")]
    pattern = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    file = io.BytesIO()
    with tifffile.TiffWriter(file, shaped=False) as writer:
        writer.write(np.zeros((8, 12, 3), np.uint8), subfiletype=1, subifds=2 if preview else 1, extratags=tags)
        writer.write(sensor, photometric="cfa", extratags=pattern)
        if preview:
            strips, shape = iter([saved(preview, "JPEG", quality=95)]), (preview.height, preview.width, 3)
            writer.write(strips, shape=shape, dtype="u1", compression="zlib", subfiletype=1, rowsperstrip=shape[0])
    # tifffile stores the strip as it is, but will not call it JPEG unless it has a codec for that.
    return file.getvalue().replace(struct.pack("<HHII", 259, 3, 1, 8), struct.pack("<HHII", 259, 3, 1, 7))


FORMS = {
    **{
        name: lambda name=name: saved(PHOTO, name)
        for name in ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "AVIF", "JPEG2000", "PPM", "HEIC"]
    },
    "progressive": lambda: saved(PHOTO, "JPEG", progressive=True),
    "CMYK JPEG": lambda: saved(PHOTO.convert("CMYK"), "JPEG"),
    "MPO": lambda: saved(PHOTO, "MPO", save_all=True, append_images=[ImageOps.invert(PHOTO)]),
    "opaque RGBA": lambda: saved(PHOTO.convert("RGBA"), "PNG"),
    "CMYK TIFF": lambda: saved(PHOTO.convert("CMYK"), "TIFF"),
    "Lab TIFF": lambda: saved(PHOTO.convert("LAB"), "TIFF"),
    "16-bit TIFF": lambda: tiff((np.asarray(PHOTO, np.uint16) * 257, {})),
    "float TIFF": lambda: tiff((np.asarray(PHOTO, "f4") / 255, {"photometric": "rgb", "compression": "zlib"})),
    "planar half-float TIFF": lambda: tiff(
        (np.asarray(PHOTO.convert("RGBA"), "f2").transpose(2, 0, 1) / 255, {"photometric": "rgb", "planarconfig": 2})
    ),
    "two pages": lambda: tiff((PHOTO, {}), (ImageOps.invert(PHOTO), {})),
    "thumbnail first": lambda: tiff((PHOTO.reduce(8), {"subfiletype": 1}), (PHOTO, {})),
    "10-bit HEIC": ten_bit_heic,
    "DNG": lambda: dng(PHOTO, 1),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_pixels(form):
    assert distance(decode(FORMS[form](), 160)) < 4


@pytest.mark.parametrize(
    ("values", "format"),
    [
        (GREY.astype("u2") * 257, "PNG"),
        (GREY.astype("u2") * 257, "PPM"),
        ((GREY.astype("u2") * 257).astype(">u2"), "TIFF"),
        (GREY.astype("u2") * 16, "TIFF"),
        (GREY.astype("f4") / 255, "TIFF"),
        (GREY.astype("f4"), "TIFF"),
    ],
)
def test_deep_grey_is_scaled(values, format):
    assert distance(decode(saved(Image.fromarray(values), format), 160), Image.fromarray(GREY)) < 1


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIC"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_once(format, orientation):
    picture = PHOTO.reduce(2)
    picture.getexif()[274] = orientation
    picture.info["exif"] = picture.getexif().tobytes()
    upright = ImageOps.exif_transpose(picture)
    data = (
        saved(picture, format, exif=picture.info["exif"], quality=90)
        if format != "TIFF"
        else saved(picture, format, exif=picture.info["exif"])
    )
    assert distance(decode(data, 160), upright) < 4
    assert describe(data, []) == {"width": upright.width, "height": upright.height}


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "HEIC"])
@pytest.mark.parametrize("damage", [b"XX\0*\0\0\0\x08", b"MM\0*\x7f\xff\xff\xff"])
def test_damaged_exif_does_not_fail_the_picture(format, damage):
    exif = Image.Exif()
    exif[271] = "Acme"
    data = saved(PHOTO, format, exif=exif.tobytes())
    assert b"MM\0*\0\0\0\x08" in data
    assert distance(decode(data.replace(b"MM\0*\0\0\0\x08", damage), 160)) < 4


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"optimize": True}, {"restart_marker_rows": 1}])
class TestCutJpeg:
    def test_only_the_end_marker_may_be_missing(self, options):
        data = saved(PHOTO, "JPEG", **options)
        for ending in (b"", b"\xff", b"\xff\xd9" + bytes(100)):
            assert decode(data[:-2] + ending, 20).tobytes() == decode(data, 20).tobytes()

    def test_a_lost_part_is_damage(self, options):
        data = saved(PHOTO, "JPEG", quality=95, **options)
        for length in range(10, len(data) * 9 // 10, 97):
            for padding in (b"", bytes(len(data) - length)):
                with pytest.raises(UnreadableFileError, match="is damaged"):
                    decode(data[:length] + padding, 20)


def test_a_tiff_of_doubles_is_scaled_and_turned():
    data = tiff((GREY / 255, {"extratags": [(274, "H", 1, 6)]}))
    assert distance(decode(data, 160), Image.fromarray(np.rot90(GREY, -1))) == 0


def test_an_end_marker_does_not_hide_a_lost_part():
    data = saved(PHOTO, "JPEG")
    with pytest.raises(UnreadableFileError, match="ends before its picture does"):
        decode(data[: len(data) // 2] + b"\xff\xd9", 20)
    grey = Image.new("RGB", (64, 64), (128, 128, 128))
    assert distance(decode(saved(grey, "JPEG"), 64), grey) == 0


def test_colour_profile_is_applied_unless_it_is_damaged():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    stored = Image.merge("RGB", PHOTO.split()[::-1])
    assert distance(decode(saved(stored, "PNG", icc_profile=swapped), 160)) < 1 < distance(stored)
    for profile in (srgb, swapped[:200], b"nonsense"):
        assert distance(decode(saved(PHOTO, "PNG", icc_profile=profile), 160)) == 0


@pytest.mark.parametrize("format", ["PNG", "GIF", "WEBP"])
@pytest.mark.parametrize(
    ("fill", "outline", "on_white"), [("white", "white", False), ("red", "red", True), ("white", "black", True)]
)
def test_background_keeps_the_subject_visible(format, fill, outline, on_white):
    logo = Image.new("RGBA", (100, 100))
    ImageDraw.Draw(logo).ellipse((20, 20, 80, 80), fill, outline, width=3)
    corner = decode(saved(logo, format), 100).getpixel((0, 0))
    assert corner == ((255, 255, 255) if on_white else (80, 80, 80))


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "1", "I;16", "LAB"])
def test_a_large_picture_is_reduced_without_seams(mode):
    large = Image.fromarray(GREY).resize((4201, 601))
    stored = Image.fromarray(np.asarray(large, "u2") * 257) if mode == "I;16" else large.convert("RGB").convert(mode)
    data = saved(stored, "TIFF")
    assert distance(decode(data, 200), large.reduce(3)) < (20 if mode in ("1", "P") else 1.5)
    assert decode(data, 300).size == (2101, 301)


def test_raw_gives_its_preview_upright():
    assert distance(decode(dng(PHOTO.transpose(Image.Transpose.ROTATE_180), 3), 160)) < 4
    upright = PHOTO.transpose(Image.Transpose.ROTATE_270)
    for preview in (PHOTO, upright):
        assert distance(decode(dng(preview, 6), 160), upright) < 4
    assert describe(dng(PHOTO, 6), []) == {"camera": "Acme One", "width": 320, "height": 480}


def test_raw_with_only_a_thumbnail_is_developed():
    picture = decode(dng(None, 6), 160).convert("L")
    assert picture.size == (160, 240)
    assert picture.getpixel((80, 20)) > 200 > 20 > picture.getpixel((80, 220))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"<html>Not found</html>", "is not in a format"),
        (struct.pack(">I", 16) + b"ftypisom" + bytes(99), "is not in a format"),
        (b"FUJIFILMCCD-RAW " + bytes(999), "is damaged"),
        (saved(PHOTO, "PNG")[:2000], "is damaged"),
    ],
    ids=range(5),
)
def test_refusals_say_why(data, message):
    with pytest.raises(UnreadableFileError, match=message):
        decode(data, 160)


@pytest.fixture(scope="module")
def decoders():
    """As in the service, because a native decoder may end its process."""
    with closing(Children(most=1, idle_seconds=60)) as children:
        yield children


@pytest.mark.parametrize("form", FORMS)
def test_a_mangled_file_is_decoded_or_refused(form, decoders):
    original = FORMS[form]()

    @settings(max_examples=15)
    @given(st.dictionaries(st.integers(0, 400), st.integers(0, 255), max_size=3), st.integers(1, 2 * len(original)))
    def check(changes, length):
        data = bytearray(original)
        for at, value in changes.items():
            data[at] = value
        assert isinstance(describe(bytes(data[:length]), []), dict)
        try:
            assert decoders.call(partial(decode, bytes(data[:length]), 160)).mode == "RGB"
        except UnreadableFileError as error:
            assert str(error).startswith(("is ", "crashed its decoder"))

    check()


@needs_data
def test_real_samples_decode_to_the_shape_that_is_described():
    paths = [path for path in (DATA / "formats").rglob("*") if path.suffix.lower() in PICTURE_SUFFIXES | RAW_SUFFIXES]
    assert len(paths) > 250
    for path in paths:
        picture, fields = decode(path.read_bytes(), 64), describe(path.read_bytes(), [])
        assert picture.width / picture.height == pytest.approx(fields["width"] / fields["height"], rel=0.02), path


@needs_data
@pytest.mark.parametrize("name", ["hopper.psd", "hopper.Lab.tif", "hopper.avif", "hopper.webp", "hopper.bmp"])
def test_real_samples_of_one_picture_agree(name):
    folder = DATA / "formats/pillow"
    assert distance(decode((folder / name).read_bytes(), 128), Image.open(folder / "hopper.png")) < 6
