"""Assembling a graph into a checked, self-contained ONNX model, and describing it in a model card."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import onnx
from jinja2 import StrictUndefined, Template
from onnx import GraphProto, ModelProto, ValueInfoProto, helper
from onnx.inliner import inline_local_functions

from common.errors import InputError
from export.staging import stage_bundle

MODEL_FILE = "model.onnx"
CARD_FILE = "MODEL_CARD.md"
SCRIPT_FILE = "parse.py"
OPSET = 18
IR_VERSION = 8
RESOURCES = files("export.portable")


@contextmanager
def stage_export(output_directory: Path) -> Iterator[Path]:
    """Like `stage_bundle`. A policy may replace an NLU model, whose script then goes too."""
    with stage_bundle(output_directory, CARD_FILE) as staging_path:
        yield staging_path
        (output_directory / SCRIPT_FILE).unlink(missing_ok=True)


def build_model(graph: GraphProto, metadata: Mapping[str, object]) -> ModelProto:
    """`graph` may call the functions of `operators.txt`. Each value of `metadata` is stored as JSON."""
    functions = onnx.parser.parse_model((RESOURCES / "operators.txt").read_text("utf-8")).functions
    custom_opsets = [helper.make_opsetid(domain, 1) for domain in {function.domain for function in functions}]
    model = inline_local_functions(
        helper.make_model(
            graph,
            functions=functions,
            opset_imports=[helper.make_opsetid("", OPSET), *custom_opsets],
            ir_version=IR_VERSION,
            producer_name="leleka",
            producer_version=version("leleka"),
        )
    )
    if operators := sorted({node.op_type for node in model.graph.node if node.domain}):
        raise InputError(f"the model uses operators with no standard equivalent here: {', '.join(operators)}")
    del model.opset_import[1:]
    helper.set_model_props(model, {key: json.dumps(value, ensure_ascii=False) for key, value in metadata.items()})
    onnx.checker.check_model(model)
    return model


def write_model_card(directory: Path, template_name: str, model: ModelProto, **values: object) -> None:
    template = Template(
        (RESOURCES / template_name).read_text("utf-8"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    card = template.render(
        version=model.producer_version,
        opset=OPSET,
        inputs=_format_table("Input", list(model.graph.input)),
        outputs=_format_table("Output", list(model.graph.output)),
        **values,
    )
    (directory / CARD_FILE).write_text(card, "utf-8")


def _format_table(heading: str, tensors: list[ValueInfoProto]) -> str:
    rows = [f"| {heading} | Type and shape | Meaning |", "| --- | --- | --- |"]
    for tensor in tensors:
        tensor_type = tensor.type.tensor_type
        shape = ", ".join(dimension.dim_param or str(dimension.dim_value) for dimension in tensor_type.shape.dim)
        dtype = helper.tensor_dtype_to_np_dtype(tensor_type.elem_type)
        rows.append(f"| `{tensor.name}` | {dtype} [{shape}] | {tensor.doc_string} |")
    return "\n".join(rows)
