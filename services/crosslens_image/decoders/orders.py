"""What travels to a decoder process, and back."""

from dataclasses import dataclass, field

from crosslens.fields import Fields
from crosslens.inference.preprocessing import Pixels, Preprocessing


@dataclass(frozen=True)
class Order:
    data: bytes
    preprocessings: frozenset[Preprocessing] = frozenset()
    thumbnail: bool = False
    sidecars: tuple[bytes, ...] | None = None
    """Given when the picture's metadata is wanted."""
    preview: bool = False
    """Makes the thumbnail large enough to fill a screen."""
    box: tuple[float, float, float, float] | None = None
    """The part that is wanted: its left, top, width and height, in fractions."""

    def __call__(self) -> Decoded:
        from crosslens_image.decoders.fulfilling import fulfil  # Only a decoder process needs the decoders.

        return fulfil(self)


@dataclass(frozen=True)
class Decoded:
    pixels: dict[Preprocessing, Pixels] = field(default_factory=dict)
    thumbnail: bytes = b""
    fields: Fields | None = None
