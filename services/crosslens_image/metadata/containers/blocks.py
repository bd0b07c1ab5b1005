"""What a picture file carries beside its pixels."""

import re
from dataclasses import dataclass, field

from PIL.ExifTags import IFD, Base

from crosslens_image.metadata.containers.tiff import Directory, first_directory

MOST_BYTES = 4 << 20

_IPTC_RESOURCE = re.compile(rb"8BIM\x04\x04(.)", re.DOTALL)


@dataclass
class Blocks:
    size: tuple[int, int] = (0, 0)  # as stored
    orientation: int = 0  # 0 where it is not stated
    main: Directory = field(default_factory=Directory)
    photo: Directory = field(default_factory=Directory)
    gps: Directory = field(default_factory=Directory)
    iptc: bytes = b""
    xmp: bytes = b""

    def add_exif(self, exif: bytes) -> None:
        if not self.main.entries:
            self.main = first_directory(exif)
            self.photo, self.gps = self.main.child(IFD.Exif), self.main.child(IFD.GPSInfo)
            self.orientation = self.main.integer(Base.Orientation)

    def add_photoshop_resources(self, resources: bytes) -> None:
        if found := _IPTC_RESOURCE.search(resources):
            start = found.end() + (found[1][0] | 1) + 4  # past a padded name, and the length
            self.iptc = resources[start : start + int.from_bytes(resources[start - 4 : start])]
