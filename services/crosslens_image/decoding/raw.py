"""Camera RAW, through the preview that the camera embedded."""

import io
from contextlib import suppress
from typing import TYPE_CHECKING

from PIL import Image

from crosslens.errors import UnreadableFileError
from crosslens_image.decoding.loading import check_size, load, orientation_of
from crosslens_image.metadata.containers import embedded

if TYPE_CHECKING:
    from rawpy import RawPy


def load_raw(data: bytes, side: int) -> tuple[Image.Image, int]:
    """The picture, and its orientation. The sensor's data is developed only where the preview will not do."""
    import rawpy

    stated = embedded(data)
    check_size(stated.size)
    preview = None
    with suppress(rawpy.LibRawError), rawpy.imread(io.BytesIO(data)) as raw:
        with suppress(rawpy.LibRawError, UnreadableFileError):
            preview = _preview(raw, side)
        if preview is None or min(preview.size) < side:
            return Image.fromarray(raw.postprocess(half_size=min(stated.size) >= 2 * side, use_camera_wb=True)), 1
    if preview is None:
        raise UnreadableFileError("is damaged, or is a kind of camera RAW that cannot be read")
    if preview.height > preview.width and stated.size[0] > stated.size[1]:
        return preview, 1  # The camera has turned it already.
    return preview, stated.orientation or orientation_of(preview)


def _preview(raw: RawPy, side: int) -> Image.Image:
    content = raw.extract_thumb().data
    return load(content, side) if isinstance(content, bytes) else Image.fromarray(content.squeeze())
