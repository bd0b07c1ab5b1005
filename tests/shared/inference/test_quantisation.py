import numpy as np

from crosslens.inference.siglip.quantisation import Grid, quantise


def test_split_channel_keeps_fine_steps_over_a_wide_range():
    rng = np.random.default_rng(0)
    weight, bias = rng.normal(size=(5, 3)).astype(np.float32), rng.normal(size=5).astype(np.float32)
    x = rng.uniform(-0.1, [2, 10, 2], size=(200, 3)).astype(np.float32)
    grid = Grid(
        scale=np.full(3, 0.01), zero=np.full(3, 10), mean=x.mean(axis=0), drift=np.zeros(3), copies=np.array([1, 4, 1])
    )
    layer, (factor, offset) = quantise(weight, bias, grid), grid.to_bytes()
    codes = np.round(x[:, grid.channels] * factor + offset).clip(0, 255)
    errors = codes @ layer.weight.T * layer.step + layer.bias - (x @ weight.T + bias)
    assert np.abs(errors).max() < 0.06
    assert np.abs(errors.mean(axis=0)).max() < 0.002
