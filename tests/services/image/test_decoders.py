import io
from contextlib import closing

import psutil
import pytest
from PIL import Image

from crosslens.errors import ChildDiedError
from crosslens.inference.preprocessing import Preprocessing
from crosslens.wiring.children import Children
from crosslens_image.decoders.orders import Order
from tests.product import photo

CAT = Order(photo("cat"), thumbnail=True)


def test_decoder_that_was_killed_while_idle_is_replaced():
    with closing(Children(1, idle_seconds=60)) as decoders:
        thumbnail = decoders.call(CAT).thumbnail
        [child] = [each for each in psutil.Process().children() if "crosslens.wiring.children" in each.cmdline()]
        child.kill()
        assert decoders.call(CAT).thumbnail == thumbnail


def test_picture_that_takes_too_long_ends_its_decoder():
    Image.new("RGB", (8000, 8000)).save(file := io.BytesIO(), "PNG", compress_level=1)
    with (
        closing(Children(1, idle_seconds=60, patience=0.01)) as decoders,
        pytest.raises(ChildDiedError, match="within"),
    ):
        decoders.call(Order(file.getvalue(), thumbnail=True))


def test_pixels_do_not_depend_on_what_else_is_wanted():
    sizes = [Preprocessing(64), Preprocessing(224), Preprocessing(640, fit=True)]
    together = Order(photo("astronaut"), frozenset(sizes), thumbnail=True)().pixels
    for size in sizes:
        assert (Order(photo("astronaut"), frozenset([size]))().pixels[size] == together[size]).all()
