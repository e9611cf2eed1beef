"""From an event to the dialogue's input. Parsing changes no state, sends nothing and runs no search."""

import re

from bot.dialogue.effects import parse_effect_result
from bot.dialogue.prompted_values import add_prompted_values
from bot.messages import (
    Attachment,
    ButtonCallback,
    EffectDone,
    Event,
    SharedContact,
    Text,
    TimerEvent,
    UnsupportedMedia,
)
from nlu_engine.batching import BatchPredictor
from nlu_engine.context import NluContext
from nlu_engine.frame import Act, Mention, SemanticFrame, Slot
from nlu_engine.interpret import build_frame
from nlu_engine.recognizer import MAX_TEXT_LENGTH
from nlu_engine.resolvers.contacts import find_phone
from policies.acts import create_act
from policies.callbacks import parse_payload
from policies.commands import SharedFile
from policies.events import (
    BookingsChanged,
    DialogueInput,
    FileReceived,
    SlashCommand,
    TimerFired,
    UnparsedMessage,
    UserInput,
)
from policies.flows import operator_actions

SIGNS = {**dict.fromkeys("+👍👌✅✔", Act.YES), **dict.fromkeys("-👎❌", Act.NO)}
COMMAND_PATTERN = re.compile(r"/([A-Za-z][^\s{]*)")  # A ported Rasa button has entities after its intent.


async def parse_event(event: Event, context: NluContext, predictor: BatchPredictor) -> DialogueInput:
    match event:
        case Text(text, attachment=Attachment(kind, str(file_id))):
            return FileReceived(SharedFile(kind, file_id), text, await _parse_text(text.strip(), context, predictor))
        case UnsupportedMedia(media_kind, Attachment(kind, str(file_id)), continues_album):
            explanation = None if continues_album else UnparsedMessage(create_act(f"unreadable.{media_kind}"))
            return FileReceived(SharedFile(kind, file_id), "", explanation)
        case Text(text):
            return await _parse_text(text.strip(), context, predictor)
        case ButtonCallback(payload):
            data = parse_payload(payload)
            is_text = data.type == operator_actions.CALLBACK_TYPE
            return await _parse_text(data.argument, context, predictor) if is_text else data
        case SharedContact(phone):
            return SemanticFrame(Act.VALUE, (Mention(Slot.PHONE, find_phone(phone), text=phone),))
        case UnsupportedMedia(media_kind):
            return UnparsedMessage(create_act(f"unreadable.{media_kind}"))
        case EffectDone():
            return parse_effect_result(event)
    return TimerFired() if isinstance(event, TimerEvent) else BookingsChanged()


def parse_command(text: str) -> SlashCommand | None:
    match = COMMAND_PATTERN.match(text)
    return SlashCommand(match[1].lower(), text) if match else None


async def _parse_text(text: str, context: NluContext, predictor: BatchPredictor) -> UserInput:
    if len(text) > MAX_TEXT_LENGTH:
        return UnparsedMessage(create_act("too_long", count=MAX_TEXT_LENGTH))
    if command := parse_command(text):
        return command
    if not any(map(str.isalnum, text)):
        acts = {SIGNS[sign] for sign in text if sign in SIGNS}
        is_answer = len(acts) == 1 and text[0] in SIGNS
        return SemanticFrame(acts.pop(), emoji=text[0]) if is_answer else UnparsedMessage(create_act("no_words"))
    frame = build_frame(await predictor.predict_text(text, context))
    return add_prompted_values(frame, text, context, predictor.recognizer.uses_context)
