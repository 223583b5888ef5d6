"""Writes a pretrained encoder's layers as a graph for ONNX Runtime. It does what `layers.py` does.

The graph maps the "embeddings" of a batch of sentences, [b, s, d] with no padding, to their
"states" at every depth, [b, layers + 1, s, d].
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from semtag_jax.encoders.encoder import Pretrained

# ONNX Runtime's own operators, which each do the work of several standard ones.
_FUSED = "com.microsoft"
# Without VNNI, a CPU adds two products of bytes in 16 bits. Weights of 7 bits cannot overflow that.
_LARGEST_WEIGHT = 63
_INPUT_STEP, _INPUT_ZERO = np.array(1 / 127, np.float32), np.array(128, np.uint8)

_Params = Mapping[str, np.ndarray]


def serialized(encoder: Pretrained, *, quantize: bool) -> bytes:
    """Returns the content of an .onnx file. With `quantize`, products are of whole numbers."""
    graph = _Graph(encoder, quantize)
    depths = [graph.embedded("embeddings")]
    for params in encoder.layers:
        depths.append(graph.layer(params, depths[-1]))
    return graph.model(depths).SerializeToString()


class _Graph:
    """Collects nodes. Each method takes and returns the names of values."""

    def __init__(self, encoder: Pretrained, quantize: bool) -> None:
        self._encoder, self._quantize = encoder, quantize
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def embedded(self, x: str) -> str:
        encoder = self._encoder
        length = self._op("Shape", x, start=1, end=2)
        positions = self._op("Slice", encoder.positions, np.array([0], np.int64), length)
        x, norm = self._op("Add", x, positions), encoder.norm
        return self._op(
            "LayerNormalization", x, norm["scale"], norm["bias"], epsilon=encoder.epsilon
        )

    def layer(self, params: Mapping[str, _Params], x: str) -> str:
        projections = [params[name] for name in ("query", "key", "value")]
        context = self._op(
            "MultiHeadAttention",
            *self._products(x, projections),
            np.concatenate([projection["bias"] for projection in projections]),
            num_heads=self._encoder.heads,
            domain=_FUSED,
        )
        x = self._added(x, context, params["output"], params["attention_norm"])
        (expanded,) = self._products(x, [params["expand"]])
        hidden = self._op("BiasGelu", expanded, params["expand"]["bias"], domain=_FUSED)
        return self._added(x, hidden, params["contract"], params["output_norm"])

    def model(self, depths: Sequence[str]) -> Any:
        rows = [self._op("Unsqueeze", states, np.array([1], np.int64)) for states in depths]
        nodes = [*self._nodes, helper.make_node("Concat", rows, ["states"], axis=1)]
        inputs = [helper.make_tensor_value_info("embeddings", TensorProto.FLOAT, ["b", "s", "d"])]
        outputs = [helper.make_tensor_value_info("states", TensorProto.FLOAT, None)]
        graph = helper.make_graph(nodes, "encoder", inputs, outputs, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, ir_version=8, opset_imports=versions)

    def _added(self, x: str, branch: str, dense: _Params, norm: _Params) -> str:
        """Returns LayerNorm(x + Dense(branch))."""
        (product,) = self._products(branch, [dense])
        return self._op(
            "SkipLayerNormalization",
            *(product, x, norm["scale"], norm["bias"], dense["bias"]),
            epsilon=self._encoder.epsilon,
            domain=_FUSED,
        )

    def _products(self, x: str, denses: Sequence[_Params]) -> list[str]:
        """Returns x times each kernel.

        Each subword is rounded on a scale of its own. With one scale for a whole batch, as is
        usual, a question's answer would depend on the questions that came with it.
        """
        kernels = [dense["kernel"] for dense in denses]
        if not self._quantize:
            return [self._op("MatMul", x, kernel) for kernel in kernels]
        peaks = self._op("ReduceMax", self._op("Abs", x), axes=[-1])
        peaks = self._op("Max", peaks, np.array(1e-12, np.float32))
        rounded = self._op("QuantizeLinear", self._op("Div", x, peaks), _INPUT_STEP, _INPUT_ZERO)
        products = []
        for kernel in kernels:
            steps = np.abs(kernel).max(axis=0).clip(1e-12) / _LARGEST_WEIGHT
            inputs = rounded, np.round(kernel / steps).astype(np.int8), _INPUT_STEP, steps
            product = self._op("MatMulIntegerToFloat", *inputs, _INPUT_ZERO, domain=_FUSED)
            products.append(self._op("Mul", product, peaks))
        return products

    def _op(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [x if isinstance(x, str) else self._constant(x) for x in inputs]
        output = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name
