from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from crosslens.errors import InvalidArgumentError
from crosslens.inference.models import DEFAULT_MODEL, find_model
from crosslens.inference.preprocessing import to_pixels
from crosslens.inference.siglip import reference
from crosslens.inference.towers import load_image_tower, load_text_tower
from tests.tiny_model import save_tiny_clip

torch = pytest.importorskip("torch", reason="needs the transformers extra")
transformers = pytest.importorskip("transformers", reason="needs the transformers extra")


@pytest.fixture
def tiny_clip(tmp_path):
    return save_tiny_clip(tmp_path)


def test_clip_in_a_folder_agrees_with_its_own_processors(tiny_clip, tmp_path):
    network, tokenizer, processor = tiny_clip
    texts, pictures = ["A Dog", "a very long text " * 30], reference.pictures()
    tokens = tokenizer(texts, padding=True, truncation=True, max_length=77, return_tensors="pt")
    with torch.inference_mode():
        expected = network(**tokens, **processor(pictures, return_tensors="pt"))
    model = find_model(str(tmp_path))
    pixels = [to_pixels(picture, model.preprocessing) for picture in pictures]
    assert (model.backend, model.dimensions) == ("transformers", 16)
    assert find_model(model.name) == model
    np.testing.assert_allclose(load_image_tower(model).embed(pixels), expected.image_embeds, atol=5e-3)
    np.testing.assert_allclose(load_text_tower(model).embed(texts), expected.text_embeds, atol=5e-3)


def test_pictures_that_share_a_run_each_get_their_own_vector(tiny_clip, tmp_path):
    tower = load_image_tower(find_model(str(tmp_path)))
    pixels = [np.full((32, 32, 3), (n, 255 - 3 * n, 2 * n), np.uint8) for n in range(80)]
    alone = np.concatenate([tower.embed([each]) for each in pixels])
    with ThreadPoolExecutor(8) as threads:
        together = np.concatenate(list(threads.map(lambda each: tower.embed([each]), pixels)))
    np.testing.assert_allclose(together, alone, atol=2e-3)
    np.testing.assert_allclose(tower.embed(pixels), alone, atol=2e-3)
    with pytest.raises(ValueError, match="size"):
        tower.embed([np.zeros((8, 8, 3), np.uint8)])
    assert tower.embed([]).shape == (0, 16)


def test_new_weights_in_a_folder_change_the_fingerprint(tiny_clip, tmp_path):
    before = find_model(str(tmp_path)).fingerprint
    transformers.CLIPModel(tiny_clip[0].config).save_pretrained(tmp_path)
    assert find_model(str(tmp_path)).fingerprint != before


def test_default_model_gives_the_reference_vectors(reference_pixels):
    model = find_model(f"transformers:{DEFAULT_MODEL}")
    np.testing.assert_allclose(load_image_tower(model).embed(reference_pixels), reference.vectors("image"), atol=5e-3)
    np.testing.assert_allclose(load_text_tower(model).embed(reference.TEXTS), reference.vectors("text"), atol=5e-3)


def test_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(InvalidArgumentError, match=r"config\.json"):
        find_model(str(tmp_path))


def test_model_of_another_family_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    (tmp_path / "preprocessor_config.json").write_text("{}")
    with pytest.raises(InvalidArgumentError, match=r"bert.*clip or siglip"):
        find_model(str(tmp_path))


def test_missing_folder_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("CROSSLENS_CACHE", str(tmp_path))
    with pytest.raises(InvalidArgumentError, match="neither a folder nor a model"):
        find_model(str(tmp_path / "no" / "such" / "folder"))
