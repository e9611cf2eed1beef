"""Checking that an exported graph gives the labels that torch gives."""

from collections.abc import Sequence

from common.errors import InputError

# Rounding to int8 tips a few close calls. A wrong graph changes nearly every answer.
MIN_AGREEMENT = 0.95


def check_parity(graph: str, texts: Sequence[str], from_torch: Sequence[object], from_onnx: Sequence[object]) -> float:
    """Return the percentage of texts on which every label agrees, or refuse the graph."""
    differing = [text for text, ours, theirs in zip(texts, from_torch, from_onnx, strict=True) if ours != theirs]
    agreement = 1 - len(differing) / len(from_torch)
    if agreement < MIN_AGREEMENT:
        raise InputError(
            f"{graph} and torch disagree on {len(differing)} of {len(from_torch)} texts, such as {differing[0]!r}, "
            "so nothing was exported. A barely trained model does this: train for more epochs"
        )
    return round(100 * agreement, 2)
