"""Parsing texts with the NLU model."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from bot.registry.models import ModelRegistry
from bot.settings import load_settings
from common.errors import InputError
from nlu_engine.prediction import NluPrediction, Scope
from nlu_engine.rasa_response import build_rasa_response
from nlu_engine.recognizer import Recognizer


@dataclass(frozen=True, slots=True)
class Entity:
    """`start` and `end` index the text. `value` is that range, or its synonym in a Rasa corpus."""

    entity: str
    value: str
    start: int
    end: int
    confidence: float
    role: str | None
    stance: Literal["wanted", "rejected", "cleared"]
    scope: Literal["trip", "offer", "booking"]


@dataclass(frozen=True, slots=True)
class ParseResult:
    """A line of `leleka parse`. For a text with no words, `intent` is None."""

    text: str
    intent: str | None
    confidence: float
    entities: tuple[Entity, ...]
    acts: dict[str, float]  # The confidence of each active dialogue act, highest first.
    intent_ranking: dict[str, float]


class Parser:
    """Create one with `Parser.load`. Threads may share it."""

    def __init__(self, recognizer: Recognizer) -> None:
        self._recognizer = recognizer

    @classmethod
    def load(cls, model: str | Path | None = None, device: Literal["auto", "cpu", "cuda"] | None = None) -> Self:
        """Open the bundle in the directory `model`, by default the one in use. `device` defaults to LELEKA_DEVICE."""
        if device not in (None, "auto", "cpu", "cuda"):
            raise InputError(f"device must be auto, cpu or cuda, got {device!r}")
        settings = load_settings()
        bundle_directory = Path(model) if model else ModelRegistry(settings).get_active_bundle()
        return cls(Recognizer.from_bundle(bundle_directory, device or settings.device))

    def parse_text(self, text: str) -> ParseResult:
        """Raise `InputError` if `text` is longer than 4,096 characters."""
        return self.parse_texts([text])[0]

    def parse_texts(self, texts: Iterable[str]) -> list[ParseResult]:
        """Parse `texts` in order, as one batch on a GPU."""
        if isinstance(texts, str):
            raise TypeError("texts must be an iterable of strings, got one string: use parse_text")
        return [self._build_result(prediction) for prediction in self._recognizer.predict_batch(list(texts))]

    def _build_result(self, prediction: NluPrediction) -> ParseResult:
        response = build_rasa_response(prediction, self._recognizer.manifest.synonyms)
        entities = tuple(
            Entity(
                entity=entity["entity"],
                value=entity["value"],
                start=entity["start"],
                end=entity["end"],
                confidence=entity["confidence_entity"],
                role=entity.get("role"),
                stance=entity["stance"],
                scope=entity.get("scope", Scope.TRIP.value),
            )
            for entity in response["entities"]
        )
        acts = [response["act"], *response.get("other_acts", ())] if prediction.words else []
        return ParseResult(
            text=prediction.text,
            intent=response["intent"]["name"],
            confidence=response["intent"]["confidence"],
            entities=entities,
            acts={act["name"]: act["confidence"] for act in acts},
            intent_ranking={intent["name"]: intent["confidence"] for intent in response["intent_ranking"]},
        )
