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


@dataclass(frozen=True)
class Decoded:
    pixels: dict[Preprocessing, Pixels] = field(default_factory=dict)
    thumbnail: bytes = b""
    fields: Fields | None = None
    error: str = ""
