"""The portable NLU graph: the bundle's batched encoder in float32, then pooling, calibration and CRF decoding."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import GraphProto, TensorProto, helper, numpy_helper

from nlu_engine.bundle import CUDA_GRAPH_FILE, TRANSITIONS_FILE, Manifest
from nlu_engine.labels import Floats, Labels
from nlu_engine.viterbi import continues_span

ILLEGAL_TRANSITION_SCORE = -10_000
# The portable graph's input for each int32 input of the bundle's graph.
ENCODER_INPUTS = {"pieces": "input_ids", "mask": "attention_mask", "shapes": "shape_ids"}


def build_nlu_graph(bundle_directory: Path, manifest: Manifest) -> GraphProto:
    encoder = onnx.load(bundle_directory / CUDA_GRAPH_FILE).graph
    graph = helper.make_graph([], "joint_bert_crf", _list_inputs(manifest.labels), [], encoder.initializer)
    for name, portable_name in ENCODER_INPUTS.items():
        _add_node(graph, "Cast", [portable_name], [name], to=TensorProto.INT32)
    graph.node.extend(encoder.node)
    for node in graph.node:
        if node.op_type == "Cast" and node.attribute[0].i == TensorProto.FLOAT16:
            node.attribute[0].i = TensorProto.FLOAT
    _add_sentence_outputs(graph, manifest)
    _add_word_outputs(graph, manifest.labels, read_transitions(bundle_directory, manifest.labels))
    return graph


def _list_inputs(labels: Labels) -> list[onnx.ValueInfoProto]:
    """Every model has all inputs, although one without `context_features` ignores the last two."""
    descriptions = {
        "input_ids": "BOS, the subwords of each lower-cased word, EOS, then any padding",
        "attention_mask": "0 for padding, and otherwise 1",
        "word_ids": "The index of each subword's word. -1 for BOS, EOS and padding",
        "shape_ids": "The sum of the `shape_flags` of each subword's word as typed. 0 for BOS, EOS and padding",
    }
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "length"], description)
        for name, description in descriptions.items()
    ]
    description = "1 for each active item of `context_features`. All 0 outside a dialogue"
    shape: list[str | int] = ["batch", len(labels.context_features)]
    return [*inputs, helper.make_tensor_value_info("context", TensorProto.FLOAT, shape, description)]


def read_transitions(bundle_directory: Path, labels: Labels) -> Floats:
    """The `transitions` of `Viterbi` in `operators.txt`. Only the same slot's tags may precede an `I-` tag."""
    state_count = len(labels.tags) + 1
    stored = np.fromfile(bundle_directory / TRANSITIONS_FILE, np.dtype("<f4")).reshape(state_count, state_count)
    transitions = stored.T.copy()
    for tag in filter(continues_span, range(len(labels.tags))):
        transitions[tag, : tag - 1] = transitions[tag, tag + 1 :] = ILLEGAL_TRANSITION_SCORE
    return transitions


def _add_sentence_outputs(graph: GraphProto, manifest: Manifest) -> None:
    labels, calibration = manifest.labels, manifest.calibration
    sizes = [len(labels.intents), len(labels.acts)]
    temperatures = np.repeat([calibration.intent_temperature, calibration.act_temperature], sizes).astype(np.float32)
    _add_node(graph, "Div", ["sentence", _add_constant(graph, "temperatures", temperatures)], ["calibrated_logits"])
    head_sizes = _add_constant(graph, "sentence_head_sizes", np.array(sizes))
    _add_node(graph, "Split", ["calibrated_logits", head_sizes], ["intent_logits", "act_logits"], axis=1)
    _add_node(graph, "Softmax", ["intent_logits"], ["intent_probabilities"])
    _add_node(graph, "Sigmoid" if labels.multi_label_acts else "Softmax", ["act_logits"], ["act_probabilities"])
    act_rule = "The top act is active, and so is any other above 0.5" if labels.multi_label_acts else "One is active"
    _add_output(graph, "intent_probabilities", ["batch", sizes[0]], "Calibrated, over `labels.intents`")
    _add_output(graph, "act_probabilities", ["batch", sizes[1]], f"Calibrated, over `labels.acts`. {act_rule}")


def _add_word_outputs(graph: GraphProto, labels: Labels, transitions: Floats) -> None:
    heads = {
        head: (labels_key, size)
        for head, labels_key, size in zip(
            ("tag", "polarity", "scope"), ("tags", "polarities", "scopes"), labels.word_head_sizes, strict=True
        )
        if size
    }
    head_sizes = _add_constant(graph, "word_head_sizes", np.array([size for _, size in heads.values()]))
    _add_node(graph, "PoolSubwords", ["words", "word_ids"], ["word_logits", "is_word"], domain="leleka")
    _add_node(graph, "Split", ["word_logits", head_sizes], [f"{head}_logits" for head in heads], axis=2)
    crf_inputs = ["tag_logits", "is_word", _add_constant(graph, "transitions", transitions)]
    _add_node(graph, "Viterbi", crf_inputs, ["padded_tags"], domain="leleka")

    # `PoolSubwords` appends a word of padding, which these arguments of `Slice` remove.
    slice_arguments = {"first_word": 0, "padding_word": -1, "word_axis": 1}
    bounds = [_add_constant(graph, name, np.array([value])) for name, value in slice_arguments.items()]
    _add_node(graph, "Slice", ["padded_tags", *bounds], ["tags"])
    description = "The CRF's best legal BIO path, as indices into `labels.tags`. 0 is `O`, also for padding"
    _add_output(graph, "tags", ["batch", "words"], description, TensorProto.INT64)
    for head, (labels_key, size) in heads.items():
        _add_node(graph, "Slice", [f"{head}_logits", *bounds], [f"unpadded_{head}_logits"])
        _add_node(graph, "Softmax", [f"unpadded_{head}_logits"], [f"{head}_probabilities"])
        _add_output(graph, f"{head}_probabilities", ["batch", "words", size], f"Over `labels.{labels_key}`")


def _add_node(graph: GraphProto, operator: str, inputs: list[str], outputs: list[str], **attributes: Any) -> None:
    graph.node.append(helper.make_node(operator, inputs, outputs, **attributes))


def _add_constant(graph: GraphProto, name: str, value: NDArray[np.generic]) -> str:
    graph.initializer.append(numpy_helper.from_array(value, name))
    return name


def _add_output(
    graph: GraphProto, name: str, shape: list[str | int], description: str, element_type: int = TensorProto.FLOAT
) -> None:
    graph.output.append(helper.make_tensor_value_info(name, element_type, shape, description))
