import string

import pytest


def save_tiny_clip(folder):
    """A randomly initialised CLIP, saved to `folder`."""
    torch = pytest.importorskip("torch", reason="needs the transformers extra")
    transformers = pytest.importorskip("transformers", reason="needs the transformers extra")
    letters = [letter + ending for letter in string.ascii_lowercase for ending in ("", "</w>")]
    vocabulary = {token: index for index, token in enumerate([*letters, "<|startoftext|>", "<|endoftext|>"])}
    shape = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.CLIPConfig(
        text_config=shape | {"vocab_size": len(vocabulary), "bos_token_id": 52, "eos_token_id": 53},
        vision_config=shape | {"image_size": 32, "patch_size": 8},
        projection_dim=16,
    )
    torch.manual_seed(0)
    parts = (
        transformers.CLIPModel(config).eval(),
        transformers.CLIPTokenizer(vocab=vocabulary, merges=[]),
        transformers.CLIPImageProcessorPil(size={"shortest_edge": 36}, crop_size={"height": 32, "width": 32}),
    )
    for part in parts:
        part.save_pretrained(folder)
    return parts
