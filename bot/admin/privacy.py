"""Which text of a message may be stored for review. A false positive only loses an example."""

import re
from collections.abc import Sequence
from datetime import date

from bot.admin.masking import MASK, mask_names
from bot.dialogue.trace import Trace
from bot.messages import Message
from nlu_engine.prediction import NluPrediction
from nlu_engine.resolvers.travel_documents import mask_passport_numbers

MAX_TEXT_LENGTH = 300
# Seven digits close together may be a phone, a card or a passport; six after two letters, an older passport.
NUMBER = re.compile(r"\d(?:[\W_]{0,3}\d){6,}|[^\W\d_]{2} ?\d{6}")
WORD = re.compile(r"\w+")
DATES = re.compile(r"\d\d?[./]\d\d[./]20\d\d|20\d\d-\d\d-\d\d|[0-3]?\d\.[01]\d ?[-–] ?[0-3]?\d\.[01]\d")
YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d| ?(?:грн|грив|євро|евро|дол|зл|[€$₴]))")
SHORT_YEAR = re.compile(r"(?<!\d)\d\d?[./]\d\d?[./](\d\d)(?!\d)")
IDENTITY_KEYWORD = re.compile(
    r"\b(?:прізвищ|фамил|ім\W?я\b|имя\b|піб\b|фио\b|звати|звуть|зовут|народ[жи]|рожден|родил)"
)


def get_reviewable_prediction(trace: Trace) -> NluPrediction | None:
    """Any message during a booking may be a name. Once the form is closed, an unanswered question is reviewed."""
    is_in_form = trace.before.selected_offer or any(logged.state.selected_offer for logged in trace.decisions)
    is_question = trace.is_unanswered and trace.prediction is not None and "?" in trace.prediction.text
    return None if is_in_form or (trace.is_booking and not is_question) else trace.prediction


def get_storable_text(prediction: NluPrediction, today: date) -> str | None:
    """Return the masked text, or None."""
    text = prediction.text
    if has_contact(text) or _has_birth_year(text, today) or IDENTITY_KEYWORD.search(text.lower()):
        return None
    masked_text = mask_names(prediction)
    return masked_text if any(map(str.isalnum, masked_text)) else None


def get_storable_reply(messages: Sequence[Message], trace: Trace, masked_text: str) -> str | None:
    """A reply may quote the message, so it hides the words that `masked_text` hides, and long numbers."""
    reply = "\n".join(message.text for message in messages)
    if trace.before.bookings or trace.is_booking:  # It may name passengers, or a booking's code.
        reply = reply.partition("\n")[0] if trace.is_unanswered else ""
    if prediction := trace.prediction:
        kept_words = set(WORD.findall(masked_text.lower()))
        hidden_words = set(WORD.findall(prediction.text.lower())) - kept_words
        hidden_words |= {w.text for w in prediction.words if prediction.text[w.start : w.end].lower() in hidden_words}
        reply = WORD.sub(lambda word: MASK if word[0].lower() in hidden_words else word[0], reply)
    reply = NUMBER.sub(lambda number: number[0] if DATES.fullmatch(number[0]) else MASK, reply)
    return (reply if len(reply) <= MAX_TEXT_LENGTH else f"{reply[:MAX_TEXT_LENGTH]}…") or None


def has_contact(text: str) -> bool:
    return (
        "@" in text
        or mask_passport_numbers(text) != text
        or not all(DATES.fullmatch(number) for number in NUMBER.findall(text))
    )


def _has_birth_year(text: str, today: date) -> bool:
    """A past year cannot be a travel date."""
    is_far = (not 0 <= int(year) - today.year % 100 <= 1 for year in SHORT_YEAR.findall(text))
    return any(is_far) or any(int(year) < today.year for year in YEAR.findall(text))
