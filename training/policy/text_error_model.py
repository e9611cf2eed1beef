"""Text mode: frames are rendered as Ukrainian text with typos, and parsed by the NLU model."""

from functools import lru_cache
from importlib.resources import files
from random import Random

from msgspec import Struct

from common.yaml_files import read_yaml
from nlu_engine.context import NluContext
from nlu_engine.frame import Act, Budget, EntityCandidates, Mention, People, SemanticFrame, Slot
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.grammars.date_point import Point
from nlu_engine.grammars.dates import DatePhrase
from nlu_engine.interpret import build_frame
from nlu_engine.prediction import NO_INTENT, Polarity
from nlu_engine.recognizer import Recognizer
from nlu_engine.values import TimeWindow
from training.nlu.augment.surface import add_typos
from training.nlu.segments import TextSegment
from training.policy.goals import PARTS_OF_DAY

TYPO_RATE, LOWER_CASE_RATE, NUMERIC_DATE_RATE = 0.2, 0.4, 0.3
FRAME_CACHE_SIZE = 50_000


class Phrases(Struct, frozen=True):
    acts: dict[Act, list[str]]
    frames: dict[str, list[str]]
    affirmed: dict[Slot, list[str]]
    cleared: dict[Slot, list[str]]
    months: list[str]
    adults: list[list[str]]  # For one, two and three. The first of each can have a child added.
    with_child: list[str]
    age: list[str]
    offers: list[str]


PHRASES = read_yaml(files("training.policy") / "phrases.yaml", Phrases)


class TextErrorModel:
    def __init__(self, recognizer: Recognizer) -> None:
        self._parse_text = lru_cache(FRAME_CACHE_SIZE)(
            lambda text, context: build_frame(recognizer.predict_text(text, context))
        )

    def corrupt_frame(
        self, intended_frame: SemanticFrame, rng: Random, context: NluContext | None = None
    ) -> SemanticFrame:
        return self._parse_text(generate_text(intended_frame, rng), context)


def generate_text(intended_frame: SemanticFrame, rng: Random) -> str:
    if intended_frame.mentions and intended_frame.mentions[0].slot in (Slot.NAME, Slot.PHONE):
        return "\n".join(getattr(mention.value, "full_name", str(mention.value)) for mention in intended_frame.mentions)
    if intended_frame.mentions:
        frame = rng.choice(PHRASES.frames[intended_frame.act if intended_frame.intent == NO_INTENT else "request"])
        text = frame.format(
            rng.choice((" ", ", ")).join(_render_mention(mention, rng) for mention in intended_frame.mentions)
        )
    else:
        text = rng.choice(PHRASES.acts[intended_frame.act])
    if rng.random() < TYPO_RATE:
        text = add_typos([TextSegment(text)], rng)[0].text
    return text.lower() if rng.random() < LOWER_CASE_RATE else text


def _render_mention(mention: Mention, rng: Random) -> str:
    if mention.polarity is Polarity.CLEARED:
        return rng.choice(PHRASES.cleared[mention.slot])
    return rng.choice(PHRASES.affirmed[mention.slot]).format(_render_value(mention, rng))


def _render_value(mention: Mention, rng: Random) -> object:
    match mention.value:
        case EntityCandidates((code, *_)):
            gazetteer = load_gazetteer()
            return gazetteer.airlines[code].name if mention.slot is Slot.AIRLINE else gazetteer.places[code]
        case DatePhrase(Point(month=int(month), day=int(day))):
            return f"{day}.{month:02}" if rng.random() < NUMERIC_DATE_RATE else f"{day} {PHRASES.months[month - 1]}"
        case People(ages=(age, *_)):
            return rng.choice(PHRASES.age).format(age)
        case People(adults=int(adults), children=children):
            variants = PHRASES.adults[adults - 1]
            return rng.choice(PHRASES.with_child).format(variants[0]) if children else rng.choice(variants)
        case Budget(limit):
            return limit.amount
        case TimeWindow() as hours:
            return PARTS_OF_DAY[hours]
        case int(number) if mention.slot is Slot.OFFER:
            return PHRASES.offers[number - 1] if number <= len(PHRASES.offers) else number
    return None
