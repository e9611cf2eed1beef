"""The log that retraining reads, one JSON line a record. It holds no texts, names, phones, places or chat ids."""

from enum import StrEnum
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from common.versioning import VersionedFormat
from policies.actions import Action

EPISODE_TIMEOUT_SECONDS = 6 * 3600  # An episode that is idle for longer counts as abandoned.

Count = Annotated[int, Meta(ge=0, le=10**6)]


class Stage(StrEnum):
    """How far a dialogue got, from least to most."""

    ASKING = "asking"
    SAW_OFFERS = "saw_offers"
    CHOSE = "chose"
    HELD = "held"


class Ending(StrEnum):
    HELD = "held"
    STARTED_OVER = "started_over"
    GAVE_UP = "gave_up"


class Progress(Struct, frozen=True):
    stage: Stage
    turns: Count
    corrections: Count
    searches: Count
    uncertainty: Annotated[float, Meta(ge=0, le=1)] = 0.0  # The probability that an essential slot is wrong.


class _Record(Struct, frozen=True, tag_field="kind"):
    format: int
    episode: str  # Random, and new for each trip.
    at: Annotated[int, Meta(ge=0, le=2**40)]  # Unix time.


class DecisionRecord(_Record, frozen=True, tag="decision"):
    policy: str
    features_version: int
    features: tuple[Annotated[float, Meta(ge=-100, le=100)], ...]  # Empty when the mask left no choice.
    allowed: Annotated[tuple[Action, ...], Meta(min_length=1)]
    action: Action
    propensity: Annotated[float, Meta(ge=1e-6, le=1)]
    progress: Progress  # Most who give up never write again, so their last decision has to tell how far they got.
    rollout: int = 0  # The generation under test, in both arms of a rollout.


class EndRecord(_Record, frozen=True, tag="end"):
    ending: Ending
    progress: Progress


class RatingRecord(_Record, frozen=True, tag="rating"):
    liked: bool


class PaymentRecord(_Record, frozen=True, tag="payment"):
    """The episode's booking was paid for."""


Record = DecisionRecord | EndRecord | RatingRecord | PaymentRecord

LOG_FORMAT = VersionedFormat[Record]("the decision log record", Record, version_key="format")
LOG_FORMAT_VERSION = LOG_FORMAT.version
encode_record = msgspec.json.Encoder().encode
decode_record = LOG_FORMAT.decode
