"""A model's output classes and optional inputs, and its logits."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct, field
from numpy.typing import NDArray

from nlu_engine.prediction import Polarity, Scope

Floats = NDArray[np.float32]
OUTSIDE = 0


class Labels(Struct, frozen=True):
    """A corpus without acts or polarities has one of each. The defaults describe a corpus of single messages."""

    intents: tuple[str, ...]
    acts: tuple[str, ...]
    slots: tuple[str, ...]
    polarities: tuple[Polarity, ...] = field(name="stances")
    scopes: tuple[Scope, ...] = ()  # Empty: the model has no scope head.
    multi_label_acts: bool = False  # A sigmoid for each act, instead of a softmax over all.
    context_features: tuple[str, ...] = ()  # Empty: the model takes neither a context nor token shapes.

    @property
    def tags(self) -> tuple[str, ...]:
        """BIO tags. An odd tag begins a span, and the next even tag continues it."""
        return ("O", *(f"{prefix}-{slot}" for slot in self.slots for prefix in "BI"))

    @property
    def word_head_sizes(self) -> list[int]:
        return [2 * len(self.slots) + 1, len(self.polarities), len(self.scopes)]


def get_role(slot: str) -> str:
    """`party.total` and `party.adults` have the role `party`."""
    return slot.partition(".")[0]


class Logits(NamedTuple):
    """The logits of one text. The field names are the ONNX output names."""

    sentence: Floats  # Intents, then acts.
    words: Floats  # A row for each word: tags, then polarities, then scopes.
