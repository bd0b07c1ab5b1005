"""The TIFFs that Pillow has no mode for: colour in floats, floats of 16 or 64 bits, and 16-bit grey with alpha."""

import io
import logging

import numpy as np
import tifffile
from PIL import ExifTags, Image

from crosslens_image.decoding.depth import Levels, levels
from crosslens_image.metadata.containers import embedded, tiff

_COLOURS = {tifffile.PHOTOMETRIC.MINISBLACK: 1, tifffile.PHOTOMETRIC.RGB: 3}
_ROWS = 64

logging.getLogger("tifffile").disabled = True  # Its remarks on damaged files name no file.


def load(data: bytes) -> Image.Image | None:
    """None where the file is not of these kinds, or needs a codec that tifffile lacks."""
    try:
        with tifffile.TiffFile(io.BytesIO(data)) as file:
            page = file.pages[tiff.main_page(data)].aspage()
            colours = _COLOURS[tifffile.PHOTOMETRIC(page.photometric)]
            if page.bitspersample < 16 or page.samplesperpixel > colours + 1 or page.imagedepth > 1:
                return None
            samples = np.moveaxis(page.asarray(squeeze=False)[:, 0], 0, -1).reshape(*page.shaped[2:4], -1)
    except ValueError, LookupError, ImportError, NotImplementedError:
        return None
    tops = range(0, len(samples), _ROWS)
    scales = [levels(samples[top : top + _ROWS, :, :colours] for top in tops)] * colours
    scales.append(Levels(0, 1 if samples.dtype.kind == "f" else np.iinfo(samples.dtype).max))
    pixels = np.empty(samples.shape, np.uint8)
    for top in tops:
        for band, scale in enumerate(scales[: samples.shape[2]]):
            pixels[top : top + _ROWS, :, band] = scale.to_eight_bits(samples[top : top + _ROWS, :, band])
    picture = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    picture.info["icc_profile"] = page.iccprofile
    picture.getexif()[ExifTags.Base.Orientation] = embedded(data).orientation
    return picture
