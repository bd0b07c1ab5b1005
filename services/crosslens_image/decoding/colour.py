"""From a picture's own colours to opaque sRGB."""

import io
from functools import lru_cache
from itertools import product

from PIL import Image, ImageChops, ImageCms, ImageFilter

_DARK = (80, 80, 80)  # Both white and black show on it.


def to_srgb(picture: Image.Image, profile: object) -> Image.Image:
    alpha = None
    if picture.mode in ("LA", "RGBA"):
        picture, alpha = picture.convert(picture.mode[:-1]), picture.getchannel("A")
    if isinstance(profile, bytes) and (transform := _transform(profile, picture.mode)):
        picture = transform.apply(picture)
    elif picture.mode != "RGB":
        picture = picture.convert("RGB")
    if alpha is None or alpha.getextrema() == (255, 255):
        return picture
    background = Image.new("RGB", picture.size, _DARK if _vanishes_on_white(picture, alpha) else "white")
    background.paste(picture, mask=alpha)
    return background


@lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is damaged, is for another mode, or is sRGB by any name."""
    try:
        transform = ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None
    if mode == "RGB":
        colours = bytes(level for colour in product((32, 128, 224), repeat=3) for level in colour)
        converted = transform.apply(Image.frombytes("RGB", (27, 1), colours)).tobytes()
        if all(abs(before - after) <= 2 for before, after in zip(colours, converted, strict=True)):
            return None
    return transform


def _vanishes_on_white(picture: Image.Image, alpha: Image.Image) -> bool:
    """Whether much of the subject is white, with no darker outline to give it a shape."""
    size = (min(picture.width, 256), min(picture.height, 256))
    red, green, blue = picture.resize(size, Image.Resampling.NEAREST).split()
    alpha = alpha.resize(size, Image.Resampling.NEAREST)
    strongest = max(alpha.tobytes())
    subject = alpha.point(lambda level: 255 * (level > strongest / 2))
    white = ImageChops.darker(ImageChops.darker(red, green), blue).point(lambda level: 255 * (level >= 235))
    outline = ImageChops.subtract(subject, subject.filter(ImageFilter.MinFilter(3)))

    def white_share(mask: Image.Image) -> float:
        counts = white.histogram(mask)
        return counts[255] / max(sum(counts), 1)

    return white_share(subject) > 0.2 and white_share(outline) > 0.4
