"""Measures, in fp32, what each linear layer's input looks like and how much its errors move the final vector."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn


@dataclass
class Statistics:
    """One linear layer. A cost is the squared change of the unit vector for an error of variance 1."""

    weight: Tensor
    low: Tensor
    high: Tensor
    mean: Tensor
    sample: Tensor
    """A few tokens of each input."""
    input_cost: Tensor
    weight_cost: Tensor


def measure(
    tower: nn.Module, prefix: str, embed: Callable[[Tensor], Tensor], inputs: Sequence[Tensor]
) -> dict[str, Statistics]:
    """Ranges come from every input. Costs, the diagonal of the Fisher information, come from every third."""
    layers = _layers(tower, prefix)
    seen: dict[nn.Module, tuple[Tensor, Tensor]] = {}
    for parts in layers.values():
        for part in parts:
            part.register_forward_hook(lambda module, given, output: seen.update({module: (given[0][0], output)}))

    summaries: dict[str, list[Tensor]] = {name: [] for name in layers}
    generator = torch.Generator().manual_seed(0)
    with torch.no_grad():
        for values in inputs:
            embed(values)
            for name, parts in layers.items():
                x = seen[parts[0]][0]
                tokens = x[torch.randint(len(x), (12,), generator=generator)]
                summaries[name].append(torch.stack([x.amin(0), x.amax(0), x.mean(0), *tokens]))
    found = {}
    for name, parts in layers.items():
        lows, highs, means, *tokens = torch.stack(summaries.pop(name), dim=1)
        weight = torch.cat([part.weight.detach() for part in parts])
        costs = torch.zeros(weight.shape[1]), torch.zeros_like(weight)
        found[name] = Statistics(weight, lows.amin(0), highs.amax(0), means.mean(0), torch.cat(tokens), *costs)

    probed = inputs[::3]
    modules = [part for parts in layers.values() for part in parts]
    for values in probed:
        vector = nn.functional.normalize(embed(values))
        projection = (vector * torch.randn(vector.shape, generator=generator)).sum()
        slopes = dict(zip(modules, torch.autograd.grad(projection, [seen[part][1] for part in modules]), strict=True))
        for name, parts in layers.items():
            layer, x = found[name], seen[parts[0]][0].detach()
            slope = torch.cat([slopes[part][0] for part in parts], dim=1)
            layer.input_cost += (slope @ layer.weight).square().sum(0) / len(probed)
            layer.weight_cost += (slope.T @ (x - layer.mean)).square_() / len(probed)
    return found


def _layers(tower: nn.Module, prefix: str) -> dict[str, list[nn.Linear]]:
    """The encoder's linear layers under their names in our graph, which joins queries, keys and values."""
    layers = {}
    for index, layer in enumerate(tower.encoder.layers):
        name, attention = f"{prefix}.encoder.layers.{index}", layer.self_attn
        layers[f"{name}.self_attn.qkv"] = [attention.q_proj, attention.k_proj, attention.v_proj]
        layers[f"{name}.self_attn.out_proj"] = [attention.out_proj]
        layers[f"{name}.mlp.fc1"] = [layer.mlp.fc1]
        layers[f"{name}.mlp.fc2"] = [layer.mlp.fc2]
    return layers
