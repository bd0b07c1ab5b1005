"""The pictures and texts that calibration sees: of many kinds, and none from a set that Crosslens is evaluated on."""

import random
import textwrap
from pathlib import Path

from PIL import Image, ImageDraw, ImageEnhance, ImageFont, ImageOps
from skimage import data
from sklearn.datasets import load_sample_images

BUNDLED = ("camera", "coins", "brick", "grass", "page", "retina", "hubble_deep_field", "immunohistochemistry")


def texts() -> list[str]:
    """The lines of `calibration_texts.txt`, and pairs of them joined, as a title is to a description."""
    lines = Path(__file__).with_name("calibration_texts.txt").read_text(encoding="utf-8").splitlines()
    rng = random.Random(0)
    return ["", *lines, *(" ".join(rng.sample(lines[:83], 2)) for _ in lines)]


def pictures(folders: list[Path], per_folder: int) -> list[Image.Image]:
    """Bundled photos, a sample from each folder, and rendered text. A folder of few pictures gives crops of them."""
    rng = random.Random(0)
    bundled = [getattr(data, name)() for name in BUNDLED] + [data.stereo_motorcycle()[0], *load_sample_images().images]
    found = [Image.fromarray(pixels).convert("RGB") for pixels in bundled]
    for folder in folders:
        paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in {".jpg", ".jpeg", ".png"})
        paths = [path for path in paths if path.stat().st_size > 20_000]
        if not paths:
            raise SystemExit(f"{folder} holds no JPEG or PNG file over 20 kB")
        rng.shuffle(paths)
        found += [_vary(_read(paths[index % len(paths)], rng), rng) for index in range(per_folder)]
    found = [picture for picture in found if picture.convert("L").entropy() > 1]  # veils and masks come out blank
    return found + [_rendered(text, rng) for text in rng.sample(texts()[40:90], 6)]


def _read(path: Path, rng: random.Random) -> Image.Image:
    """A cut-out object is put on white, as in a product shot. Anything else is cropped at random."""
    with Image.open(path) as opened:
        opened.draft("RGB", (900, 900))
        picture = opened.convert("RGBA")
    if picture.getchannel("A").getextrema()[0] == 0:
        picture = ImageOps.expand(picture, int(max(picture.size) * rng.uniform(0.02, 0.2)))
        return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    width, height = (int(edge * rng.uniform(0.55, 1)) for edge in picture.size)
    left, top = rng.randint(0, picture.width - width), rng.randint(0, picture.height - height)
    return picture.crop((left, top, left + width, top + height)).convert("RGB")


def _vary(picture: Image.Image, rng: random.Random) -> Image.Image:
    """Make some pictures tiny, and some dark."""
    if rng.random() < 0.15:
        picture.thumbnail((rng.randint(64, 160),) * 2)
    return ImageEnhance.Brightness(picture).enhance(0.4) if rng.random() < 0.08 else picture


def _rendered(text: str, rng: random.Random) -> Image.Image:
    paper, ink = rng.choice([("white", "black"), ("black", "white"), ("gold", "navy")])
    picture, size = Image.new("RGB", (480, 360), paper), rng.randint(18, 48)
    ImageDraw.Draw(picture).text((16, 16), textwrap.fill(text, 860 // size), ink, ImageFont.load_default(size))
    return picture
