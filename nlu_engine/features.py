"""Model inputs beside the subword ids: the context vector, and the shape of each token as typed."""

from collections.abc import Sequence
from enum import IntFlag, auto

from nlu_engine.context import NluContext
from nlu_engine.prediction import Token


class Shape(IntFlag):
    """What normalization removes from a token. Each flag has an embedding."""

    CAPITALIZED = auto()
    UPPERCASE = auto()
    LATIN = auto()
    REPAIRED = auto()
    ATTACHED = auto()  # No space before it, as inside an e-mail address.


SHAPE_COUNT = 1 << len(Shape)
_SHAPE_VALUES = [flag.value for flag in Shape]  # Arithmetic on plain integers is far faster than on flags.


def compute_shapes(text: str, tokens: Sequence[Token]) -> list[int]:
    """The `Shape` value of each of `tokens` in `text`."""
    capitalized, uppercase, latin, repaired, attached = _SHAPE_VALUES
    shapes, previous_end = [], -1
    for token in tokens:
        typed, shape = text[token.start : token.end], attached * (token.start == previous_end)
        if typed[:1].isalpha():
            shape |= uppercase if len(typed) > 1 and typed.isupper() else capitalized * typed[0].isupper()
            shape |= latin * (typed[0] < "\u0250") | repaired * (typed.lower() != token.text)
        shapes.append(shape)
        previous_end = token.end
    return shapes


def encode_context(context: NluContext | None, feature_names: Sequence[str]) -> list[bool]:
    """A multi-hot vector over `feature_names`, all false without a `context`."""
    active = context.features if context else ()
    return [name in active for name in feature_names]
