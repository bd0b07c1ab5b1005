"""Choose the int8 grid of every linear layer, and write the calibration file that ships with Crosslens.

docs/operating/model.md has the command, with the folders of pictures that the shipped file was made from.
"""

import argparse
from itertools import product
from pathlib import Path

import calibrate_inputs
import torch
from calibrate_statistics import Statistics, measure
from torch import Tensor
from transformers import AutoModel

from crosslens.inference.models import DEFAULT_MODEL, find_model
from crosslens.inference.preprocessing import to_pixels
from crosslens.inference.siglip.installation import install
from crosslens.inference.siglip.quantisation import Grid, save_grids
from crosslens.inference.siglip.tokens import TokenTable

HEADROOM = 1.1
"""How far beyond the values seen here every channel can go before it saturates."""
TEXT_HEADROOM = 1.4
"""The same for the text tower, outside its hidden layers: the texts here hold few of the 256,000 tokens."""
ACTIVE_QUANTILE = 0.9
EXTRA_CHANNELS = (0, 64, 128, 256)
"""Whole blocks of the matrix kernels."""
CHANNEL_PRICE = 1e-6
"""The squared error that an extra channel has to save to be worth its time."""
LAYER_PRICE = 5e-4
"""A layer that would add more squared error than this gets no grid, and so stays in floats."""


def choose_grid(name: str, layer: Statistics) -> tuple[Grid, float]:
    """The grid with the least expected squared error in the final vector, and that error."""
    after_gelu = name.endswith("fc2")
    headroom = TEXT_HEADROOM if name.startswith("text") and not after_gelu else HEADROOM
    # A hidden channel fires for one kind of thing, which these few inputs may lack. So each gets an active one's range.
    high = layer.high.clamp(min=layer.high.quantile(ACTIVE_QUANTILE)) if after_gelu else layer.high
    span = (high - layer.low).clamp(min=1e-2) * headroom
    options = []
    for extra in EXTRA_CHANNELS if after_gelu else (0,):
        copies = _share_copies(span * layer.weight.abs().amax(0), extra)
        error, scale = _choose_scale(layer, span / (254 * copies))
        options.append((error + extra * CHANNEL_PRICE, error, scale, copies))
    _, error, scale, copies = min(options, key=lambda option: option[0])
    # GELU has a floor, so all the spare range goes above. A whole zero point keeps its many zeros exact.
    zero = (0.17 / scale).ceil() if after_gelu else (127.5 - (layer.high + layer.low) / 2 / scale).round()
    steps = layer.sample / scale
    drift = (steps.round() - steps).mean(0)
    return Grid(*(values.numpy() for values in (scale, zero, layer.mean, drift, copies))), error


def _share_copies(reach: Tensor, extra: int) -> Tensor:
    copies = torch.ones_like(reach)
    for _ in range(extra):
        copies[(reach / copies).argmax()] += 1
    return copies


def _choose_scale(layer: Statistics, least: Tensor) -> tuple[float, Tensor]:
    """A larger scale makes a channel's input coarser and its weights finer, until they widen their rows' steps."""
    magnitude = layer.weight.abs()

    def weight_noise(scale: Tensor) -> Tensor:
        return ((magnitude * scale).amax(1) / 127).square() @ layer.weight_cost

    def error(scale: Tensor) -> float:
        return float((layer.input_cost * scale.square() + weight_noise(scale) / scale.square()).sum() / 12)

    best = error(least), least
    for _ in range(2):
        scale = best[1]
        balanced = (weight_noise(scale) / layer.input_cost.clamp(min=1e-20)) ** 0.25
        widest = 1 / (magnitude / (magnitude * scale).amax(1, keepdim=True)).amax(0)
        for gain, cap in product((0.7, 1), (0.5, 0.75, 1, 1.4)):
            trial = torch.minimum(gain * balanced, cap * widest).maximum(least)
            best = min(best, (error(trial), trial), key=lambda option: option[0])
    return best


def measure_towers(folders: list[Path], per_folder: int) -> dict[str, Statistics]:
    model = find_model(DEFAULT_MODEL)
    network = AutoModel.from_pretrained(model.source, revision=model.revision)
    table = TokenTable(install(model).weights)
    pixels = [to_pixels(picture, model.preprocessing) for picture in calibrate_inputs.pictures(folders, per_folder)]
    pictures = [torch.tensor(values).permute(2, 0, 1)[None] / 127.5 - 1 for values in pixels]
    texts = [torch.tensor([table.ids(text)]) for text in calibrate_inputs.texts()]
    print(f"{len(pictures)} pictures, {len(texts)} texts")
    vision, text = network.vision_model, network.text_model
    return {
        **measure(vision, "vision_model", lambda values: vision(values).pooler_output, pictures),
        **measure(text, "text_model", lambda ids: text(ids).pooler_output, texts),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="folders of JPEG and PNG pictures, one kind in each")
    parser.add_argument("--per-folder", type=int, default=48, help="how many pictures to take from each")
    arguments = parser.parse_args()
    grids = {}
    for name, layer in measure_towers(arguments.folders, arguments.per_folder).items():
        grid, error = choose_grid(name, layer)
        if error <= LAYER_PRICE:
            grids[name] = grid
        outcome = f"{len(grid.channels)} channels" if name in grids else "stays in floats"
        print(f"{name:52} costs {error / 2:.5f} of cosine, {outcome}")
    save_grids(grids)


if __name__ == "__main__":
    main()
