"""XMP, in a picture or in a sidecar."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from crosslens_image.metadata import facts

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns# "
_DC = "http://purl.org/dc/elements/1.1/ "
_XMP = "http://ns.adobe.com/xap/1.0/ "
_EXIF = "http://ns.adobe.com/exif/1.0/ "
_TIFF = "http://ns.adobe.com/tiff/1.0/ "
_PHOTOSHOP = "http://ns.adobe.com/photoshop/1.0/ "
_LIGHTROOM = "http://ns.adobe.com/lightroom/1.0/ "
_IPTC = "http://iptc.org/std/Iptc4xmpExt/2008-02-29/ "
_MWG = "http://www.metadataworkinggroup.com/schemas/regions/ "
_MICROSOFT_NAME = "http://ns.microsoft.com/photo/1.2/t/Region# PersonDisplayName"
_LANGUAGE = "http://www.w3.org/XML/1998/namespace lang"

_ANGLE = re.compile(r"(-?\d+(?:\.\d+)?(?:,\d+(?:\.\d+)?){0,2}) ?([NSEW]?)")


def read(packet: bytes) -> facts.Facts:
    if not packet:
        return facts.Facts()
    root = _parse(packet)
    # Only these describe the photo itself. Deeper ones describe its regions, or the files it was made from.
    subjects = [child for rdf in root.iter(_RDF + "RDF") for child in rdf]

    def texts(name: str) -> list[str]:
        return [text for subject in subjects for text in _values(subject, name)]

    def first(name: str) -> str:
        return facts.line("".join(texts(name)[:1]))

    levels = (level for path in texts(_LIGHTROOM + "hierarchicalSubject") for level in path.split("|"))
    return facts.Facts(
        taken=facts.local_time(first(_EXIF + "DateTimeOriginal"), first(_PHOTOSHOP + "DateCreated")),
        digitised=facts.local_time(first(_XMP + "CreateDate")),
        camera=facts.camera_name(first(_TIFF + "Make"), first(_TIFF + "Model")),
        location=_location(first(_EXIF + "GPSLatitude"), first(_EXIF + "GPSLongitude")),
        title=facts.caption(first(_DC + "title"), first(_PHOTOSHOP + "Headline")),
        description=facts.caption(*texts(_DC + "description"), *texts(_EXIF + "UserComment")),
        keywords=facts.names([*texts(_DC + "subject"), *islice(levels, 8 * facts.LIST_ENTRIES)]),
        people=facts.names([*texts(_IPTC + "PersonInImage"), *_named_regions(root)]),
        town=first(_PHOTOSHOP + "City"),
        region=first(_PHOTOSHOP + "State"),
        country=first(_PHOTOSHOP + "Country"),
    )


def _parse(packet: bytes) -> Element:
    """Everything up to the first fault, such as padding after the end."""

    def refuse(*_declaration: object) -> None:
        raise ValueError("XMP has no document type, and entities could expand without bound")

    builder, parser = TreeBuilder(), expat.ParserCreate(namespace_separator=" ")
    root = builder.start("", {})
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = builder.data, refuse
    with suppress(expat.ExpatError, ValueError, LookupError):
        parser.Parse(packet.lstrip(), True)
    return root


def _values(owner: Element, name: str) -> Iterator[str]:
    """A property is an attribute, an element, or a list. Of translations, the default comes first."""
    if name in owner.attrib:
        yield owner.attrib[name]
    for element in (child for child in owner if child.tag == name):
        entries = [entry for array in element for entry in array] or [element]
        yield from (entry.text or "" for entry in sorted(entries, key=lambda e: e.get(_LANGUAGE) != "x-default"))


def _named_regions(root: Element) -> Iterator[str]:
    for element in root.iter():
        yield from _values(element, _MICROSOFT_NAME)
        if next(_values(element, _MWG + "Type"), "Face") == "Face":
            yield from _values(element, _MWG + "Name")


def _location(latitude: str, longitude: str) -> tuple[float, float] | None:
    """Each is written like `43,28.0466N`."""
    found = filter(None, map(_ANGLE.fullmatch, (latitude, longitude)))
    angles = [facts.degrees(map(float, angle[1].split(",")), angle[2]) for angle in found]
    return facts.coordinates(*angles) if len(angles) == 2 else None
