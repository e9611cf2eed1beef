"""Heuristics that select probably misunderstood messages for review."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import pairwise

from bot.admin.masking import is_rare_word
from bot.dialogue.trace import Trace
from nlu_engine.aliases import BEFORE_ACCUSATIVE, BEFORE_GENITIVE, PERSON_LABELS
from nlu_engine.frame import ABOUT_TRIP, Act, Slot
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.prediction import NluPrediction, Polarity
from policies.actions import CONFIRMATION_ACTIONS, REQUESTS
from policies.flows.route_questions import SEARCH_INTENTS
from policies.state.trip import ENDPOINT_SLOTS
from policies.state.validation import ValidationCode
from policies.tracking.answers import COMMIT_CONFIDENCE_THRESHOLD

NON_UNDERSTANDING_CODES = frozenset(
    {ValidationCode.NOT_UNDERSTOOD, ValidationCode.UNCLEAR_VALUE, ValidationCode.UNKNOWN_AIRLINE}
)
NO_ANSWER_ACT_PREFIXES = ("answer.unknown", "answer.no_data.")
MAX_PLACE_WORD_COUNT = 3


class ReviewReason(StrEnum):
    UNKNOWN_PLACE = "unknown_place"
    NOT_UNDERSTOOD = "not_understood"
    UNANSWERED = "unanswered"
    LOW_CONFIDENCE = "unsure"
    CORRECTED = "corrected"
    REFUSED = "refused"
    PROPOSED = "proposed"


def detect_error(trace: Trace) -> ReviewReason | None:
    prediction, frame, tracked = trace.prediction, trace.frame, trace.tracked
    if prediction is None:
        return None
    validation_codes = {issue.code for issue in tracked.validation_issues} if tracked else set()
    if trace.faq_entry and not validation_codes:
        return None
    if ValidationCode.UNKNOWN_PLACE in validation_codes or _has_untagged_place(prediction, trace):
        return ReviewReason.UNKNOWN_PLACE
    if trace.is_unanswered and prediction.act == Act.OUT_OF_SCOPE:
        return ReviewReason.REFUSED
    if trace.is_unanswered or any(name.startswith(NO_ANSWER_ACT_PREFIXES) for name in trace.system_act_names):
        return ReviewReason.UNANSWERED
    if validation_codes & NON_UNDERSTANDING_CODES or _is_ignored_place(prediction, trace):
        return ReviewReason.NOT_UNDERSTOOD
    if frame and any(mention.slot is Slot.NUMBER for mention in frame.mentions) and frame.confidence == 1:
        return None  # Bare digits are parsed by rule.
    return ReviewReason.LOW_CONFIDENCE if min(_iterate_confidences(prediction)) < COMMIT_CONFIDENCE_THRESHOLD else None


def _iterate_confidences(prediction: NluPrediction) -> Iterator[float]:
    """Labels that lead to the same search are pooled, because confusing them is harmless."""
    equivalent_intents = SEARCH_INTENTS if prediction.intent in SEARCH_INTENTS else {prediction.intent}
    yield sum(probability for intent, probability in prediction.intents if intent in equivalent_intents)
    if not (prediction.act in ABOUT_TRIP and prediction.spans):
        yield prediction.act_confidence
    yield from (span.confidence for span in prediction.spans)


def _has_untagged_place(prediction: NluPrediction, trace: Trace) -> bool:
    """The model may leave an unknown town untagged: after a preposition, or alone in answer to "where?"."""
    words, text = prediction.words, prediction.text
    candidate_words = [
        word
        for before, word in pairwise(words)
        if prediction.act in ABOUT_TRIP
        and (before.text in BEFORE_GENITIVE or (before.text in BEFORE_ACCUSATIVE and text[word.start].isupper()))
    ]
    action = trace.before.pending_action
    is_place_prompt = action is not None and REQUESTS.get(action) in ENDPOINT_SLOTS
    if is_place_prompt and (len(words) == 1 or (len(words) <= MAX_PLACE_WORD_COUNT and text.istitle())):
        candidate_words = list(words)
    spans = [span for span in prediction.spans if not (is_place_prompt and span.slot in PERSON_LABELS)]
    untagged = (word for word in candidate_words if not any(span.start <= word.start < span.end for span in spans))
    return any(word.text.isalpha() and is_rare_word(word.text) for word in untagged)


def _is_ignored_place(prediction: NluPrediction, trace: Trace) -> bool:
    """A capitalized phrase such as «Золоті Піски» that was read as small talk."""
    words = [word.text for word in prediction.words if word.text.isalpha()]
    if prediction.spans or not 1 < len(words) <= MAX_PLACE_WORD_COUNT or (trace.frame and trace.frame.mentions):
        return False
    is_proper_noun = prediction.text.istitle() and any(map(is_rare_word, words))
    return is_proper_noun or load_gazetteer().is_known_name(" ".join(words))


def is_user_correction(trace: Trace) -> bool:
    """Whether this turn objects to what the message before it put into the trip."""
    before, frame, tracked = trace.before, trace.frame, trace.tracked
    if frame is None or tracked is None or not before.changed_slots:
        return False
    if frame.act is Act.NO and before.pending_action in CONFIRMATION_ACTIONS:
        return True
    is_objection = frame.act in (Act.NO, Act.SWAP) or any(
        mention.polarity is Polarity.NEGATED for mention in frame.mentions
    )
    return is_objection and not set(before.changed_slots).isdisjoint(tracked.changed_slots)
