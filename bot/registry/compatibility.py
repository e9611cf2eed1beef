"""Whether an NLU model can drive this bot. A model of another domain is a valid bundle, but understands no trip."""

from common.errors import InputError
from nlu_engine.frame import Act, Slot
from nlu_engine.interpret import build_frame
from nlu_engine.labels import Labels
from nlu_engine.recognizer import Recognizer

REQUIRED_SLOTS = frozenset({"fromloc.city_name", "toloc.city_name"})
ROUTE_PROBES = (
    "хочу полетіти з Варшави до Лондона",
    "потрібен квиток із Кракова до Рима на завтра",
    "які є рейси з Будапешта в Барселону",
)


def check_labels(labels: Labels, model_name: object) -> None:
    if unknown_acts := set(labels.acts) - set(Act):
        raise InputError(f"{model_name}: the bot does not know this model's acts: {', '.join(sorted(unknown_acts))}")
    if missing_slots := REQUIRED_SLOTS - set(labels.slots):
        raise InputError(f"{model_name} is not a flight model: it lacks the slots {', '.join(sorted(missing_slots))}")


def check_route_recognition(recognizer: Recognizer, model_name: object) -> None:
    """Detect a model that has the right labels but, for example, another language. Most probes must be understood."""
    failed = [text for text in ROUTE_PROBES if not _recognizes_route(recognizer, text)]
    if 2 * len(failed) > len(ROUTE_PROBES):
        raise InputError(f"{model_name} finds no origin and destination in «{failed[0]}», so the bot could not search")


def _recognizes_route(recognizer: Recognizer, text: str) -> bool:
    mentions = build_frame(recognizer.predict_text(text)).mentions
    return {Slot.ORIGIN, Slot.DESTINATION} <= {mention.slot for mention in mentions}
