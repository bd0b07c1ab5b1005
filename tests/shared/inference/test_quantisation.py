import numpy as np
import pytest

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


@pytest.mark.parametrize("seed", range(5))
def test_no_two_paired_weights_overflow_sixteen_bits(seed):
    rng = np.random.default_rng(seed)
    weight = rng.standard_t(4, size=(200, 64)).astype(np.float32)
    copies = np.ones(64)
    copies[rng.choice(64, 4, replace=False)] += 1
    grid = Grid(rng.uniform(0.5, 2, 64), np.zeros(64), np.zeros(64), np.zeros(64), copies)

    def largest_sum(paired):
        pairs = quantise(weight, np.zeros(200), grid, paired=paired).weight.astype(int).reshape(200, -1, 2)
        return 255 * max(pairs.clip(min=0).sum(axis=2).max(), -pairs.clip(max=0).sum(axis=2).min())

    assert 32_000 < largest_sum(paired=True) < 2**15 < largest_sum(paired=False)
