"""The shapes of the NLU model's n-best lists, which the simulator resamples. `leleka train belief` writes them."""

from enum import StrEnum
from functools import cache
from importlib.resources import files

import msgspec
from msgspec import Struct

from nlu_engine.frame import Act

SAMPLES_FILE = "nbest_samples.json"


class Relation(StrEnum):
    """How a hypothesis relates to the value that the user meant."""

    CORRECT = "correct"
    WRONG_VALUE = "wrong_value"
    WRONG_SLOT = "wrong_slot"
    DELETED = "deleted"  # No hypothesis, or one that resolved to no value.


class ValueSample(Struct, frozen=True, array_like=True):
    confidence: float
    alternatives: tuple[tuple[Relation, float], ...] = ()


class ActSample(Struct, frozen=True, array_like=True):
    confidence: float
    rival_probability: float  # Of the correct act when the top one is wrong, and otherwise of the runner-up.


class NbestSamples(Struct, frozen=True):
    values: dict[Relation, list[ValueSample]]  # By the relation of the top hypothesis.
    correct_acts: dict[Act, list[ActSample]]
    wrong_acts: list[ActSample]


@cache
def load_nbest_samples() -> NbestSamples:
    return msgspec.json.decode((files("training.policy") / SAMPLES_FILE).read_bytes(), type=NbestSamples)
