"""Two ways to write the same network: in integers for a CPU, and in fp16 for CUDA."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from export.weights import MATRIX_LIMIT, WeightFile, quantize_weights
from nlu_engine.labels import Floats

OPSET = 20
FUSED_DOMAIN = "com.microsoft"
FUSED = {"BiasGelu", "DynamicQuantizeMatMul", "MatMulNBits", "MultiHeadAttention"}


class Builder(ABC):
    """Each method adds nodes and returns the name of the result."""

    mask: str  # The input that marks real pieces, or "" when there is no padding.

    def __init__(self, weights: WeightFile) -> None:
        self._weights = weights
        self._nodes: list[NodeProto] = []
        self._initializers: list[TensorProto] = []
        self._extra_inputs: list[ValueInfoProto] = []

    @abstractmethod
    def cast_to_compute_dtype(self, value: str) -> str:
        """From float32 to the encoder's precision."""

    @abstractmethod
    def cast_to_float32(self, value: str) -> str:
        """From the encoder's precision to float32."""

    @abstractmethod
    def _add_product(self, value: str, integers: str, scales: str, bias: Floats | None) -> str: ...

    def add_linear(self, value: str, weight: Floats, bias: Floats | None = None) -> str:
        """`weight` is inputs × outputs, and is stored as integers."""
        integers, scales = quantize_weights(weight, MATRIX_LIMIT, axis=0)
        return self._add_product(value, self.add_initializer(integers), self.add_initializer(scales[0]), bias)

    def add_positions(self, table: Floats) -> str:
        """The row of `table` for each piece."""
        length = self.add_node("Shape", "pieces", start=1)
        return self.add_node("Slice", self.add_initializer(table), self.add_constant([0]), length)

    def add_attention(self, query: str, key: str, value: str, heads: int) -> str:
        return self.add_node("MultiHeadAttention", query, key, value, "", self.mask, num_heads=heads)

    def list_inputs(self) -> list[ValueInfoProto]:
        names = filter(None, ("pieces", self.mask))
        return [helper.make_tensor_value_info(name, TensorProto.INT32, ["texts", "length"]) for name in names]

    def add_input(self, name: str, element_type: int, shape: list[str | int]) -> str:
        self._extra_inputs.append(helper.make_tensor_value_info(name, element_type, shape))
        return name

    def add_parameter(self, array: Floats) -> str:
        return self.cast_to_compute_dtype(self.add_initializer(array))

    def add_initializer(self, array: NDArray[np.generic]) -> str:
        self._initializers.append(self._weights.add_tensor(f"weight{len(self._initializers)}", array))
        return self._initializers[-1].name

    def add_constant(self, value: NDArray[np.generic] | list[int]) -> str:
        """A small value kept inside the graph, where shape inference can read it."""
        self._initializers.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self._initializers)}"))
        return self._initializers[-1].name

    def add_node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        return self.add_multi_output_node(kind, inputs, 1, **attributes)[0]

    def add_multi_output_node(self, kind: str, inputs: tuple[str, ...], count: int, **attributes: Any) -> list[str]:
        outputs = [f"{kind}{len(self._nodes)}.{index}" for index in range(count)]
        domain = FUSED_DOMAIN if kind in FUSED else None
        self._nodes.append(helper.make_node(kind, inputs, outputs, domain=domain, **attributes))
        return outputs

    def build_model(self, outputs: dict[str, str]) -> ModelProto:
        nodes = self._nodes + [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        graph = helper.make_graph(
            nodes,
            "joint_bert",
            [*self.list_inputs(), *self._extra_inputs],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._initializers,
        )
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(FUSED_DOMAIN, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)


class IntegerBuilder(Builder):
    mask = ""

    def cast_to_compute_dtype(self, value: str) -> str:
        return value

    def cast_to_float32(self, value: str) -> str:
        return value

    def _add_product(self, value: str, integers: str, scales: str, bias: Floats | None) -> str:
        return self.add_node(
            "DynamicQuantizeMatMul", value, integers, scales, "", "" if bias is None else self.add_initializer(bias)
        )


class HalfBuilder(Builder):
    mask = "mask"

    def cast_to_compute_dtype(self, value: str) -> str:
        return self.add_node("Cast", value, to=TensorProto.FLOAT16)

    def cast_to_float32(self, value: str) -> str:
        return self.add_node("Cast", value, to=TensorProto.FLOAT)

    def _add_product(self, value: str, integers: str, scales: str, bias: Floats | None) -> str:
        # ONNX Runtime folds this into one fp16 matrix while loading.
        weight = self.cast_to_compute_dtype(self.add_node("Mul", self.cast_to_float32(integers), scales))
        product = self.add_node("MatMul", value, weight)
        return product if bias is None else self.add_node("Add", product, self.add_parameter(bias))
