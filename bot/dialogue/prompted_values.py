"""Reading the value that a prompt asked for, where the model tagged none."""

import re

from msgspec.structs import replace

from flights.details import Gender
from nlu_engine.context import NluContext, Phase, Prompt
from nlu_engine.frame import ABOUT_TRIP, Act, Mention, PassengerName, People, SemanticFrame, Slot
from nlu_engine.interpret import PLACES
from nlu_engine.prediction import Polarity
from nlu_engine.resolvers.contacts import find_email, find_phone, parse_birth_date, parse_gender
from nlu_engine.resolvers.names import parse_names
from nlu_engine.resolvers.party import is_relative
from nlu_engine.resolvers.passport import romanize_name
from nlu_engine.resolvers.places import find_listed_places
from policies.tracking.answers import COMMIT_CONFIDENCE_THRESHOLD
from policies.tracking.form import FORM_SLOTS

NUMERIC_PATTERN = re.compile(r"[\d\s()+./-]{6,}")
NON_REQUEST_ACTS = frozenset({*ABOUT_TRIP, Act.OUT_OF_SCOPE, Act.GREET})


def add_prompted_values(frame: SemanticFrame, text: str, context: NluContext, has_name_tags: bool) -> SemanticFrame:
    if context.phase in (Phase.FORM, Phase.FINAL):
        return _add_form_fields(frame, text, context.prompt, has_name_tags)
    if frame.acts != (Act.VALUE,) or frame.mentions:
        return frame
    if text.isalpha() and is_relative(text.lower()):  # The party may be listed one person to a message.
        return replace(frame, mentions=(Mention(Slot.PASSENGERS, People(added_adults=1), frame.confidence, text=text),))
    is_place_prompt = context.prompt in (Prompt.ORIGIN, Prompt.DESTINATION)
    return replace(frame, mentions=find_listed_places(frame)) if is_place_prompt else frame


def _add_form_fields(frame: SemanticFrame, text: str, prompt: Prompt, has_name_tags: bool) -> SemanticFrame:
    """Read the fields that have a fixed shape, where the model tagged none. Users' format-1 models tag none at all."""
    if prompt is Prompt.NAME and (names := _reread_names(frame, text)):
        phones = (mention for mention in frame.mentions if mention.slot is Slot.PHONE)
        return SemanticFrame(Act.VALUE, (*names, *phones), prediction=frame.prediction)
    if any(
        m.slot in FORM_SLOTS and (m.value is not None or m.polarity is not Polarity.AFFIRMED) for m in frame.mentions
    ):
        return frame
    is_request = frame.act not in NON_REQUEST_ACTS and frame.confidence >= COMMIT_CONFIDENCE_THRESHOLD
    is_request = is_request and any(map(str.isalpha, text))
    mentions = []
    if email := find_email(text):
        mentions = [Mention(Slot.EMAIL, email)]
    elif prompt is Prompt.GENDER and (gender := parse_gender(text)):
        mentions = [Mention(Slot.GENDER, Gender(gender))]
    elif prompt in (Prompt.BIRTH, Prompt.GENDER, Prompt.EMAIL) and (born := parse_birth_date(text)):
        mentions = [Mention(Slot.BIRTH, born)]
    elif (phone := find_phone(text)) and (prompt is Prompt.PHONE or not (is_request and has_name_tags)):
        mentions = [Mention(Slot.PHONE, phone)]
    elif prompt is Prompt.BIRTH and _is_mistyped_date(frame, text):
        mentions = [Mention(Slot.BIRTH, None)]  # It must not reach the trip as a date of departure.
    elif prompt is Prompt.PHONE and NUMERIC_PATTERN.fullmatch(text):
        mentions = [Mention(Slot.PHONE, None, text=text)]
    elif prompt is Prompt.NAME and not is_request and not (has_name_tags and _has_other_meaning(frame)):
        mentions = [Mention(Slot.NAME, name) for name in parse_names(text)]
        if not mentions and [mention.text for mention in frame.mentions] == [text] and text.istitle():
            mentions = [Mention(Slot.NAME, PassengerName(surname=romanize_name(text)))]  # Not an unknown town.
    if not mentions:
        return frame
    return SemanticFrame(Act.VALUE, tuple(mentions), prediction=frame.prediction)


def _reread_names(frame: SemanticFrame, text: str) -> list[Mention]:
    """A place among names, such as «Софія», and a capitalized "remark" are names if the text reads as full names."""
    slots = {mention.slot for mention in frame.mentions}
    is_uncertain = (Slot.NAME in slots and not slots.isdisjoint(PLACES)) or (frame.act is Act.REMARK and text.istitle())
    names = parse_names(text) if is_uncertain else ()
    return [Mention(Slot.NAME, name) for name in names] if all(name.is_complete for name in names) else []


def _has_other_meaning(frame: SemanticFrame) -> bool:
    return frame.act not in ABOUT_TRIP or any(mention.value is not None for mention in frame.mentions)


def _is_mistyped_date(frame: SemanticFrame, text: str) -> bool:
    slots = {mention.slot for mention in frame.mentions}
    is_correction = frame.act not in NON_REQUEST_ACTS or Slot.PASSENGERS in slots
    has_date = any(map(str.isdecimal, text)) or not slots.isdisjoint({Slot.DATE, Slot.RETURN_DATE})
    return not any(map(str.isalpha, text)) or (has_date and not is_correction)
