import pytest

from crosslens.inference.models import DEFAULT_MODEL, Model, find_model
from crosslens.inference.preprocessing import Pixels, to_pixels
from crosslens.inference.siglip import reference
from crosslens.inference.towers import ImageTower, TextTower, load_image_tower, load_text_tower


@pytest.fixture(scope="module")
def default_model() -> Model:
    return find_model(DEFAULT_MODEL)


@pytest.fixture(scope="module")
def image_tower(default_model: Model) -> ImageTower:
    return load_image_tower(default_model)


@pytest.fixture(scope="module")
def text_tower(default_model: Model) -> TextTower:
    return load_text_tower(default_model)


@pytest.fixture(scope="module")
def reference_pixels(default_model: Model) -> list[Pixels]:
    return [to_pixels(picture, default_model.preprocessing) for picture in reference.pictures()]
