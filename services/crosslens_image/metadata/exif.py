"""EXIF (CIPA DC-008), with the tags that Windows adds."""

import re

from PIL.ExifTags import GPS, Base

from crosslens_image.metadata import facts
from crosslens_image.metadata.containers import Blocks
from crosslens_image.metadata.containers.tiff import Directory

_BINARY = re.compile("[\x01-\x08\x0e-\x1f]|\ufffd{2}")


def read(blocks: Blocks) -> facts.Facts:
    main, photo = blocks.main, blocks.photo
    make, model = _text(main, Base.Make), _text(main, Base.Model)
    camera = facts.camera_name(make, model)
    captions = (_text(main, Base.ImageDescription), _comment(photo), *_windows(main, Base.XPComment, Base.XPSubject))
    title, keywords = _windows(main, Base.XPTitle, Base.XPKeywords)
    own_names = {facts.line(name).casefold() for name in (make, model, camera)}
    return facts.Facts(
        taken=facts.local_time(_text(photo, Base.DateTimeOriginal), _text(main, Base.DateTimeOriginal)),
        # DateTime is that of the last change, which says nothing about a file that no camera made.
        digitised=facts.local_time(_text(photo, Base.DateTimeDigitized), _text(main, Base.DateTime) if camera else ""),
        camera=camera,
        location=_location(blocks.gps),
        title=facts.caption(title, limit=facts.NAME_CHARACTERS),
        description=facts.caption(*(text for text in captions if facts.line(text).casefold() not in own_names)),
        keywords=facts.names(keywords.split(";")),
    )


def _text(directory: Directory, tag: int) -> str:
    return directory.raw(tag).partition(b"\0")[0].decode(errors="replace")


def _windows(directory: Directory, *tags: int) -> list[str]:
    return [directory.raw(tag).decode("utf-16-le", "replace").partition("\0")[0] for tag in tags]


def _comment(photo: Directory) -> str:
    """Its first eight bytes name its encoding. Some cameras keep binary data in it."""
    raw = photo.raw(Base.UserComment)
    wide = "utf-16-le" if photo.order == "<" else "utf-16-be"
    encoding = {b"ASCII\0\0\0": "utf-8", b"UNICODE\0": wide, bytes(8): "utf-8"}.get(raw[:8])
    text = raw[8:].decode(encoding, "replace").partition("\0")[0] if encoding else ""
    return "" if _BINARY.search(text) else text


def _location(gps: Directory) -> tuple[float, float] | None:
    latitude, longitude = gps.numbers(GPS.GPSLatitude), gps.numbers(GPS.GPSLongitude)
    if not latitude or not longitude:
        return None
    return facts.coordinates(
        facts.degrees(latitude, _text(gps, GPS.GPSLatitudeRef)[:1]),
        facts.degrees(longitude, _text(gps, GPS.GPSLongitudeRef)[:1]),
    )
