"""SigLIP's towers as OpenVINO graphs, built straight from the weights. Each takes one input and gives one vector."""

from collections.abc import Mapping

import numpy as np
import openvino as ov
import openvino.opset13 as ops
from numpy.typing import ArrayLike

from crosslens.inference.siglip.quantisation import Floats, Grid, QuantisedLinear, quantise
from crosslens.inference.siglip.tokens import TOKENS

WIDTH, HEADS, LAYERS = 768, 12, 12
SIDE, PATCH = 224, 16


class GraphBuilder:
    """Builds the towers. A linear layer with an entry in `grids` runs in int8, and any other in floats.

    `paired` is for a CPU without VNNI.
    """

    def __init__(self, weights: Mapping[str, Floats], grids: Mapping[str, Grid], *, paired: bool = False) -> None:
        self._weights, self._grids, self._paired = weights, grids, paired

    def image_tower(self) -> ov.Model:
        """From `[224, 224, 3]` bytes."""
        pixels = ops.parameter([SIDE, SIDE, 3], np.uint8)
        x = self._embed_patches(pixels, "vision_model.embeddings")
        for layer in range(LAYERS):
            x = self._encoder_layer(x, f"vision_model.encoder.layers.{layer}")
        x = self._pool(self._norm(x, "vision_model.post_layernorm"), "vision_model.head")
        x = ops.add(x, self._mlp(self._norm(x, "vision_model.head.layernorm"), "vision_model.head.mlp"))
        return ov.Model([x], [pixels])

    def text_tower(self) -> ov.Model:
        """From the `[64, 768]` rows of the token table, which is too large to be part of the graph."""
        rows = ops.parameter([TOKENS, WIDTH], np.float32)
        x = ops.add(rows, _constant(self._get("text_model.embeddings.position_embedding.weight")[None]))
        for layer in range(LAYERS):
            x = self._encoder_layer(x, f"text_model.encoder.layers.{layer}", last_only=layer == LAYERS - 1)
        return ov.Model([self._linear(self._norm(x, "text_model.final_layer_norm"), "text_model.head")], [rows])

    def _embed_patches(self, pixels: ov.Node, name: str) -> ov.Node:
        count = SIDE // PATCH
        strips = ops.reshape(pixels, [count, PATCH, count, PATCH * 3], False)
        patches = ops.reshape(ops.transpose(strips, [0, 2, 1, 3]), [1, count * count, -1], False)
        kernel = self._get(f"{name}.patch_embedding.weight").transpose(0, 2, 3, 1).reshape(WIDTH, -1)
        offset = self._get(f"{name}.patch_embedding.bias") + self._get(f"{name}.position_embedding.weight")
        # Centred bytes are exact in bf16, and the kernel takes over the scaling to [-1, 1].
        centred = ops.subtract(ops.convert(patches, "f32"), _constant(127.5))
        return ops.add(ops.matmul(centred, _constant(kernel / 127.5), False, True), _constant(offset[None]))

    def _encoder_layer(self, x: ov.Node, name: str, last_only: bool = False) -> ov.Node:
        """With `last_only`, computes just the last position, which is all that the text tower pools."""
        mixed = self._attend(self._norm(x, f"{name}.layer_norm1"), f"{name}.self_attn", last_only)
        if last_only:
            x = ops.gather(x, np.array([TOKENS - 1]), 1)
        x = ops.add(x, self._linear(mixed, f"{name}.self_attn.out_proj"))
        return ops.add(x, self._mlp(self._norm(x, f"{name}.layer_norm2"), f"{name}.mlp"))

    def _attend(self, x: ov.Node, name: str, last_only: bool) -> ov.Node:
        """Spelt out, because OpenVINO's own attention operation spends longer on transposing the keys."""
        projections = [self._parameters(f"{name}.{part}_proj") for part in "qkv"]
        weight, bias = (np.concatenate(parts) for parts in zip(*projections, strict=True))
        for parameter in weight, bias:
            parameter[:WIDTH] /= np.sqrt(WIDTH // HEADS)
        heads = ops.reshape(self._affine(x, f"{name}.qkv", weight, bias), [0, 0, 3 * HEADS, WIDTH // HEADS], True)
        queries, keys, values = ops.split(ops.transpose(heads, [0, 2, 1, 3]), 1, 3).outputs()
        if last_only:
            queries = ops.gather(queries, np.array([TOKENS - 1]), 2)
        mixed = ops.matmul(ops.softmax(ops.matmul(queries, keys, False, True), 3), values, False, False)
        return ops.reshape(ops.transpose(mixed, [0, 2, 1, 3]), [0, 0, WIDTH], True)

    def _pool(self, x: ov.Node, name: str) -> ov.Node:
        """Attention with one learnt query. As that is constant, patches are pooled first and projected afterwards."""
        to_query, to_key, to_value = self._get(f"{name}.attention.in_proj_weight").reshape(3, HEADS, -1, WIDTH)
        query_bias, _, value_bias = self._get(f"{name}.attention.in_proj_bias").reshape(3, HEADS, -1)
        query = to_query @ self._get(f"{name}.probe").ravel() + query_bias
        probes = np.einsum("hd,hdc->hc", query, to_key) / np.sqrt(WIDTH // HEADS)
        attention = ops.softmax(ops.matmul(_constant(probes[None]), x, False, True), 2)
        pooled = ops.reshape(ops.matmul(attention, x, False, False), [HEADS, 1, WIDTH], False)
        values = ops.reshape(ops.matmul(pooled, _constant(to_value), False, True), [1, 1, WIDTH], False)
        return self._linear(ops.add(values, _channels(value_bias.ravel())), f"{name}.attention.out_proj")

    def _mlp(self, x: ov.Node, name: str) -> ov.Node:
        weight, bias = self._parameters(f"{name}.fc1")
        if grid := self._grids.get(f"{name}.fc2"):  # the first layer makes the copies of the second's split channels
            weight, bias = weight[grid.channels], bias[grid.channels]
        # The model was trained with the tanh form. The erf form is faster, and differs by far less than a byte's step.
        hidden = ops.gelu(self._affine(x, f"{name}.fc1", weight, bias), "erf" if grid else "tanh")
        return self._linear(hidden, f"{name}.fc2")

    def _norm(self, x: ov.Node, name: str) -> ov.Node:
        gain, bias = self._parameters(name)
        standardised = ops.mvn(x, np.array([-1]), True, 1e-6, "inside_sqrt")
        return ops.add(ops.multiply(standardised, _channels(gain)), _channels(bias))

    def _linear(self, x: ov.Node, name: str) -> ov.Node:
        return self._affine(x, name, *self._parameters(name))

    def _affine(self, x: ov.Node, name: str, weight: Floats, bias: Floats) -> ov.Node:
        grid = self._grids.get(name)
        if grid is None:
            return ops.add(ops.matmul(x, _constant(weight), False, True), _channels(bias))
        layer, (factor, offset) = quantise(weight, bias, grid, paired=self._paired), grid.to_bytes()
        # OpenVINO recognises this pattern, and runs it as one product of unsigned by signed bytes.
        x = ops.add(ops.multiply(x, _channels(factor)), _channels(offset))
        codes = ops.fake_quantize(x, *map(_constant, (0, 255, 0, 255)), 256)
        return _convolve(codes, layer) if self._paired else _multiply(codes, layer)

    def _parameters(self, name: str) -> tuple[Floats, Floats]:
        return self._get(f"{name}.weight"), self._get(f"{name}.bias")

    def _get(self, name: str) -> Floats:
        return self._weights[name].astype(np.float32)


def _multiply(codes: ov.Node, layer: QuantisedLinear) -> ov.Node:
    return ops.add(ops.matmul(codes, _unpack(layer.weight, layer.step[:, None]), False, True), _channels(layer.bias))


def _convolve(codes: ov.Node, layer: QuantisedLinear) -> ov.Node:
    """The same as a 1 × 1 convolution. Without VNNI, OpenVINO's matrix product of bytes is as slow as that of floats.

    Its convolutions keep the channels last in memory, so neither transpose moves anything.
    """
    _, tokens, channels = codes.get_output_shape(0)
    planes = ops.transpose(ops.reshape(codes, [1, 1, tokens, channels], False), [0, 3, 1, 2])
    kernel = _unpack(layer.weight[:, :, None, None], layer.step[:, None, None, None])
    planes = ops.convolution(planes, kernel, [1, 1], [0, 0], [0, 0], [1, 1])
    planes = ops.add(planes, _constant(layer.bias[None, :, None, None]))
    return ops.reshape(ops.transpose(planes, [0, 2, 3, 1]), [1, tokens, -1], False)


def _unpack(weight: np.ndarray, step: Floats) -> ov.Node:
    return ops.multiply(ops.convert(ops.constant(weight), "f32"), _constant(step))


def _channels(values: Floats) -> ov.Node:
    return _constant(values[None, None])


def _constant(values: ArrayLike) -> ov.Node:
    return ops.constant(np.asarray(values, np.float32, order="C"))
