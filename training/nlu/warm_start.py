"""Rebuilding a trainable model from an exported bundle, to fine-tune it without the run that produced it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from transformers import AutoModel, BertConfig

from common.errors import InputError
from nlu_engine import bundle
from nlu_engine.features import Shape
from nlu_engine.labels import Labels
from training.fitting import ATTENTION
from training.nlu.config import SlotInput, TrainingConfig
from training.nlu.model import JointModel
from training.nlu.pruning import get_projections


def load_bundle_model(directory: Path, labels: Labels, training_config: TrainingConfig) -> JointModel:
    """A model for `labels` with the bundle's weights. A label that the bundle lacks starts from its shared parts."""
    manifest = bundle.read_manifest(directory)
    if {manifest.provenance.get("recipe", {}).get("slot_input"), training_config.slot_input} != {SlotInput.TOKEN}:
        raise InputError(f"{directory}: only a model with `--slot-input token` can be fine-tuned from its bundle")
    graph = onnx.load(directory / bundle.CPU_GRAPH_FILE).graph
    # `export.graph` stores the tensors in the order of their use, which the calls below follow.
    stored = (tensor for tensor in graph.initializer if tensor.name.startswith("weight"))
    tensors = [torch.tensor(numpy_helper.to_array(tensor)).float() for tensor in stored]
    feature_tables = [tensors.pop(0), tensors.pop(0)] if manifest.labels.context_features else []
    encoder = AutoModel.from_config(
        _build_config(graph, tensors, training_config.dropout), attn_implementation=ATTENTION
    )
    model, remaining = JointModel(encoder, labels, training_config), iter(tensors)
    with torch.no_grad():
        _load_encoder(encoder, remaining)
        source = manifest.labels
        sentence_rows, source_sentence_rows = _list_sentence_rows(labels), _list_sentence_rows(source)
        _load_head(model.sentence_head, model.sentence_parts, sentence_rows, source_sentence_rows, remaining)
        _load_head(model.word_head, model.tag_parts, _list_word_rows(labels), _list_word_rows(source), remaining)
        if training_config.crf:
            _load_transitions(model, source, directory)
        if feature_tables and labels.context_features:
            shapes, contexts = feature_tables
            model.feature_embeddings["shape"].copy_(shapes[[flag.value for flag in Shape]])
            rows, source_rows = _match_rows(labels.context_features, source.context_features)
            model.feature_embeddings["context"][rows] = contexts[source_rows]
    return model


def _build_config(graph: onnx.GraphProto, tensors: list[Tensor], dropout: float) -> BertConfig:
    """The graph has its position offset and token type folded in, so every supported encoder reads as BERT."""
    attentions = [node for node in graph.node if node.op_type == "MultiHeadAttention"]
    norm = next(node for node in graph.node if node.op_type == "LayerNormalization")
    (vocabulary_size, hidden_size), position_count = tensors[0].shape, len(tensors[2])
    head_size = tensors[5].shape[1] // 3 // onnx.helper.get_node_attr_value(attentions[0], "num_heads")
    return BertConfig(
        vocab_size=vocabulary_size,
        hidden_size=hidden_size,
        num_hidden_layers=len(attentions),
        num_attention_heads=hidden_size // head_size,
        intermediate_size=1,  # Each layer takes the size of its stored weights.
        max_position_embeddings=position_count,
        layer_norm_eps=onnx.helper.get_node_attr_value(norm, "epsilon"),
        hidden_dropout_prob=dropout,
        attention_probs_dropout_prob=dropout,
    )


def _load_encoder(encoder: nn.Module, tensors: Iterator[Tensor]) -> None:
    def load_linear(*linears: nn.Module) -> None:
        weights, biases = (next(tensors) * next(tensors)).T.chunk(len(linears)), next(tensors).chunk(len(linears))
        for linear, weight, bias in zip(linears, weights, biases, strict=True):
            linear.weight.data, linear.bias.data = weight.contiguous(), bias.clone()

    def load_norm(parent: nn.Module) -> None:
        for parameter in parent.get_submodule("LayerNorm").parameters():
            parameter.copy_(next(tensors))

    embeddings = encoder.get_submodule("embeddings")
    embeddings.get_parameter("word_embeddings.weight").copy_(next(tensors) * next(tensors))
    embeddings.get_parameter("position_embeddings.weight").copy_(next(tensors))
    embeddings.get_parameter("token_type_embeddings.weight").zero_()
    load_norm(embeddings)
    for layer in encoder.get_submodule("encoder.layer").children():
        load_linear(*get_projections(layer))
        load_linear(layer.get_submodule("attention.output.dense"))
        load_norm(layer.get_submodule("attention.output"))
        load_linear(layer.get_submodule("intermediate.dense"))
        load_linear(layer.get_submodule("output.dense"))
        load_norm(layer.get_submodule("output"))


def _load_head(
    head: nn.Linear, parts: Tensor, names: tuple[str, ...], source_names: tuple[str, ...], tensors: Iterator[Tensor]
) -> None:
    """The bundle stores each label's sum of parts. The least-norm parts with those sums reproduce its logits."""
    rows, source_rows = _match_rows(names, source_names)
    inverse = torch.linalg.pinv(parts[rows].double()).float()
    head.weight.copy_(inverse @ next(tensors).T[source_rows])
    is_loaded = parts[rows].any(dim=0)
    head.bias[is_loaded] = (inverse @ next(tensors)[source_rows])[is_loaded]


def _load_transitions(model: JointModel, source: Labels, directory: Path) -> None:
    table = torch.from_numpy(np.fromfile(directory / bundle.TRANSITIONS_FILE, "<f4")).view(len(source.tags) + 1, -1)
    rows, source_rows = map(torch.tensor, _match_rows(model.labels.tags, source.tags))
    model.crf.transitions[rows[:, None], rows] = table[source_rows[:, None], source_rows]
    model.crf.start_transitions[rows] = table[-1, source_rows]
    model.crf.end_transitions[rows] = table[source_rows, -1]


def _match_rows(names: tuple[str, ...], source_names: tuple[str, ...]) -> tuple[list[int], list[int]]:
    """The indices of the shared names in `names` and in `source_names`."""
    rows = [index for index, name in enumerate(names) if name in source_names]
    return rows, [source_names.index(names[index]) for index in rows]


def _list_sentence_rows(labels: Labels) -> tuple[str, ...]:
    return (*labels.intents, *(f"act {act}" for act in labels.acts))


def _list_word_rows(labels: Labels) -> tuple[str, ...]:
    return (*labels.tags, *(f"polarity {name}" for name in labels.polarities), *(f"scope {s}" for s in labels.scopes))
