"""A BERT-like encoder as part of an ONNX graph.

It is written node by node with ONNX Runtime's fused operators: a traced graph has ten times the nodes, and whether the
optimiser recognises attention in it changes with each release of transformers. The parity check guards the two copies.
"""

from typing import Any

import torch
from onnx import TensorProto

from common.errors import InputError
from export.builders import Builder
from export.weights import TABLE_LIMIT, quantize_weights
from nlu_engine.labels import Floats
from training.fitting import BERT_LIKE, get_first_position
from training.nlu.pruning import get_projections


def add_encoder(graph: Builder, encoder: Any, max_length: int, features: str | None = None) -> str:
    """The last layer's states in float32, for inputs of up to `max_length` positions.

    `features` names a float32 value to add to the input embeddings.
    """
    config = encoder.config
    if config.model_type not in BERT_LIKE or config.hidden_act != "gelu":
        kind = f"{config.model_type} with {getattr(config, 'hidden_act', 'its own activation')}"
        raise InputError(f"export takes {', '.join(BERT_LIKE)} encoders with gelu, and this one is {kind}")
    states = _add_embeddings(graph, encoder.embeddings, max_length, features)
    for layer in encoder.encoder.layer:
        states = _add_layer(graph, states, layer)
    return graph.cast_to_float32(states)


def convert_tensor(tensor: torch.Tensor) -> Floats:
    return tensor.detach().numpy()


def _add_embeddings(graph: Builder, embeddings: Any, max_length: int, features: str | None) -> str:
    integers, scales = quantize_weights(convert_tensor(embeddings.word_embeddings.weight), TABLE_LIMIT, axis=1)
    rows = graph.add_node(
        "Cast", graph.add_node("Gather", graph.add_initializer(integers), "pieces"), to=TensorProto.FLOAT
    )
    pieces = graph.add_node("Mul", rows, graph.add_node("Gather", graph.add_initializer(scales), "pieces"))
    if features:
        pieces = graph.add_node("Add", pieces, features)
    first = get_first_position(embeddings)
    table = (
        embeddings.position_embeddings.weight[first : first + max_length] + embeddings.token_type_embeddings.weight[0]
    )
    positions = graph.add_positions(convert_tensor(table))
    return _add_layer_norm(
        graph, graph.cast_to_compute_dtype(graph.add_node("Add", pieces, positions)), embeddings.LayerNorm
    )


def _add_layer(graph: Builder, states: str, layer: Any) -> str:
    weight = torch.cat([projection.weight for projection in get_projections(layer)])
    bias = torch.cat([projection.bias for projection in get_projections(layer)])
    packed = graph.add_linear(states, convert_tensor(weight.T), convert_tensor(bias))
    query, key, value = graph.add_multi_output_node("Split", (packed,), 3, axis=-1, num_outputs=3)
    heads = len(bias) // 3 // layer.attention.self.attention_head_size
    attended = graph.add_attention(query, key, value, heads)
    states = _add_residual(graph, attended, states, layer.attention.output)
    inner = layer.intermediate.dense
    widened = graph.add_node(
        "BiasGelu",
        graph.add_linear(states, convert_tensor(inner.weight.T)),
        graph.add_parameter(convert_tensor(inner.bias)),
    )
    return _add_residual(graph, widened, states, layer.output)


def _add_residual(graph: Builder, value: str, skip: str, block: Any) -> str:
    product = graph.add_linear(value, convert_tensor(block.dense.weight.T), convert_tensor(block.dense.bias))
    return _add_layer_norm(graph, graph.add_node("Add", product, skip), block.LayerNorm)


def _add_layer_norm(graph: Builder, value: str, norm: Any) -> str:
    parameters = graph.add_parameter(convert_tensor(norm.weight)), graph.add_parameter(convert_tensor(norm.bias))
    return graph.add_node("LayerNormalization", value, *parameters, epsilon=norm.eps)
