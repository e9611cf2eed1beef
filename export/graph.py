"""The model that reads messages, as an ONNX graph."""

import numpy as np
import torch
from onnx import ModelProto, TensorProto

from export.builders import Builder
from export.encoder import add_encoder, convert_tensor
from nlu_engine.windows import WINDOW
from training.nlu.config import SlotInput
from training.nlu.model import CONTEXT_GAIN, JointModel


def build_graph(model: JointModel, graph: Builder) -> ModelProto:
    states = add_encoder(
        graph, model.encoder, WINDOW + 2, _embed_features(graph, model) if model.labels.context_features else None
    )
    summary = _add_sentence_pooling(graph, model, states)
    sentence = _add_head(graph, summary, *model.compute_sentence_weights())
    words = _add_head(graph, _add_slot_features(graph, model, states, summary, sentence), *model.compute_word_weights())
    return graph.build_model({"sentence": graph.add_node("Squeeze", sentence, graph.add_constant([1])), "words": words})


def _embed_features(graph: Builder, model: JointModel) -> str:
    """The sum of the context's and each subword's shape embeddings."""
    tables = model.feature_embeddings
    shapes = graph.add_input("shapes", TensorProto.INT32, ["texts", "length"])
    context = graph.add_input("context", TensorProto.FLOAT, ["texts", len(tables["context"])])
    shape_rows = graph.add_node(
        "Gather", graph.add_initializer(convert_tensor(model.shape_flags @ tables["shape"])), shapes
    )
    context_rows = graph.add_node("MatMul", context, graph.add_initializer(convert_tensor(tables["context"])))
    return graph.add_node("Add", shape_rows, graph.add_node("Unsqueeze", context_rows, graph.add_constant([1])))


def _add_head(graph: Builder, value: str, weight: torch.Tensor, bias: torch.Tensor) -> str:
    """Heads stay in float32: they are small, and confidences come straight from them."""
    return graph.add_node(
        "Add",
        graph.add_node("MatMul", value, graph.add_initializer(convert_tensor(weight.T))),
        graph.add_initializer(convert_tensor(bias)),
    )


def _add_sentence_pooling(graph: Builder, model: JointModel, states: str) -> str:
    if not model.mean_pooling:
        return graph.add_node("Gather", states, graph.add_constant([0]), axis=1)
    if not graph.mask:
        return graph.add_node("ReduceMean", states, graph.add_constant([1]))
    real = graph.add_node(
        "Unsqueeze", graph.add_node("Cast", graph.mask, to=TensorProto.FLOAT), graph.add_constant([1])
    )
    return graph.add_node(
        "Div", graph.add_node("MatMul", real, states), graph.add_node("ReduceSum", real, graph.add_constant([2]))
    )


def _add_slot_features(graph: Builder, model: JointModel, states: str, summary: str, sentence: str) -> str:
    if model.slot_input is SlotInput.TOKEN:
        return states
    if model.slot_input is SlotInput.SENTENCE_PRODUCT:
        return graph.add_node("Mul", summary, states)
    intents = graph.add_node("Gather", sentence, graph.add_constant(np.arange(len(model.labels.intents))), axis=2)
    intent = graph.add_node(
        "MatMul", graph.add_node("Softmax", intents), graph.add_initializer(convert_tensor(model.intent_vectors))
    )
    affinity = graph.add_node("ReduceSum", graph.add_node("Mul", intent, states), graph.add_constant([2]))
    affinity = graph.add_node("Mul", affinity, graph.add_constant(np.array(model.affinity_scale, np.float32)))
    if graph.mask:
        real = graph.add_node(
            "Unsqueeze", graph.add_node("Cast", graph.mask, to=TensorProto.BOOL), graph.add_constant([2])
        )
        affinity = graph.add_node("Where", real, affinity, graph.add_constant(np.array(-np.inf, np.float32)))
    gain = graph.add_constant(np.array(CONTEXT_GAIN, np.float32))
    context = graph.add_node("Mul", graph.add_node("Mul", graph.add_node("Softmax", affinity, axis=1), gain), intent)
    if model.slot_input is SlotInput.INTENT_PRODUCT:
        return graph.add_node("Mul", context, states)
    return graph.add_node("Concat", context, states, axis=2)
