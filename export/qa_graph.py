"""The model that answers questions, as an ONNX graph for a CPU."""

import numpy as np
from onnx import ModelProto, TensorProto, ValueInfoProto, helper

from export.builders import IntegerBuilder
from export.encoder import add_encoder, convert_tensor
from export.weights import TABLE_LIMIT, WeightFile, quantize_weights
from nlu_engine.knowledge.evidence import Support
from nlu_engine.knowledge.packing import POSITION_COUNT
from nlu_engine.labels import Floats
from training.qa.model import ChoiceModel

BLOCK = 32
ZERO_POINT = 128
INTEGER_ARITHMETIC = 4  # MatMulNBits's `accuracy_level`.


class PackedBuilder(IntegerBuilder):
    """Its inputs are the fields of `packing.Batch`."""

    def list_inputs(self) -> list[ValueInfoProto]:
        return [
            *super().list_inputs(),
            helper.make_tensor_value_info("positions", TensorProto.INT32, ["texts", "length"]),
            helper.make_tensor_value_info("attention", TensorProto.FLOAT, ["texts", 1, "length", "length"]),
            helper.make_tensor_value_info("pooling", TensorProto.FLOAT, ["texts", "choices", "length"]),
            helper.make_tensor_value_info("support", TensorProto.FLOAT, ["texts", "choices", len(Support._fields)]),
        ]

    def add_positions(self, table: Floats) -> str:
        return self.add_node("Gather", self.add_initializer(table), "positions")

    def add_attention(self, query: str, key: str, value: str, heads: int) -> str:
        return self.add_node("MultiHeadAttention", query, key, value, "", "", "attention", num_heads=heads)

    def add_linear(self, value: str, weight: Floats, bias: Floats | None = None) -> str:
        """Weights and activations get a scale for each block, so that a large encoder's outliers spoil only theirs."""
        inputs, outputs = weight.shape
        blocks = np.pad(weight.T, ((0, 0), (0, -inputs % BLOCK))).reshape(outputs, -1, BLOCK)
        integers, scales = quantize_weights(blocks, TABLE_LIMIT, axis=2)
        stored = (
            self.add_initializer((integers.astype(np.int16) + ZERO_POINT).astype(np.uint8)),
            self.add_initializer(scales[..., 0]),
        )
        sizes = {"K": inputs, "N": outputs, "bits": 8, "block_size": BLOCK}
        product = self.add_node("MatMulNBits", value, *stored, accuracy_level=INTEGER_ARITHMETIC, **sizes)
        return product if bias is None else self.add_node("Add", product, self.add_initializer(bias))


def build_graph(model: ChoiceModel, weights: WeightFile) -> ModelProto:
    graph = PackedBuilder(weights)
    choices = graph.add_node("MatMul", "pooling", add_encoder(graph, model.encoder, POSITION_COUNT))
    by_text = graph.add_node("MatMul", choices, graph.add_initializer(convert_tensor(model.head)))
    by_support = graph.add_node("MatMul", "support", graph.add_initializer(convert_tensor(model.support_weights)))
    return graph.build_model({"logits": graph.add_node("Add", by_text, by_support)})
