"""One turn, from the stored session to the result that the store commits."""

import logging
from datetime import datetime, timedelta
from typing import Any

from bot.dialogue.decision_log import build_log_records
from bot.dialogue.effects import build_effects
from bot.dialogue.parser import parse_command, parse_event
from bot.dialogue.payment_options import build_payment_options
from bot.dialogue.query_runner import QueryRunner
from bot.dialogue.services import Services
from bot.dialogue.session import SessionState, decode_session, encode_session
from bot.dialogue.trace import ExampleProposal, Trace
from bot.handoff.controller import HandoffController
from bot.messages import ButtonCallback, Event, Text, TurnResult, UserEvent
from bot.nlg.renderer import Renderer
from bot.runtime.inbox import has_inbox
from common.versioning import UnsupportedVersionError
from nlu_engine.faq.entries import FaqMatch
from nlu_engine.frame import SemanticFrame
from policies.acts import SystemAct
from policies.callbacks import parse_payload
from policies.commands import ForgetChat, LogDecision, LogUnansweredQuestion, OpenHandoff, ProposeExample
from policies.engine import Transition, advance_dialogue, resume_dialogue
from policies.events import DialogueInput, SlashCommand
from policies.flows import forget
from policies.flows.booking_status import PAY
from policies.flows.operator_actions import get_intent_name
from policies.selection.records import EPISODE_TIMEOUT_SECONDS, encode_record
from policies.state.dialogue import DialogueState
from policies.summary import build_nlu_context, get_prompt_name, serialize_trip
from policies.turn import DialogueContext

HANDOFF = "handoff"  # In the summary's actions.
IDLE_TIMEOUT = timedelta(seconds=EPISODE_TIMEOUT_SECONDS)

logger = logging.getLogger(__name__)


async def process_event(services: Services, chat: str, stored: bytes | None, event: Event, now: datetime) -> TurnResult:
    session = _open_session(stored, event, now)
    context = _build_context(services, chat, session, now, is_new_session=stored is None or not session.reply_count)
    trace, queries = Trace(session.dialogue, session.is_booking), QueryRunner(services, chat, session, context.now)
    staff = HandoffController(
        session.handoff, session.transcript, _create_renderer(services, session, context), services.settings, context
    )

    # While a manager has the chat, the traveller's messages go to the manager and the dialogue gets none.
    is_for_bot = _is_forget_request(event, session) or (session.handoff is not None and _is_payment_request(event))
    state, dialogue_event = staff.route_event(session.dialogue, event, is_for_bot)
    dialogue_input, transition = None, Transition(state, [], [], None)
    if dialogue_event is not None:
        dialogue_input = await parse_event(dialogue_event, build_nlu_context(state), services.predictor)
        steps = advance_dialogue(state, dialogue_input, context)
        step = resume_dialogue(steps)
        while not isinstance(step, Transition):
            result = await queries.run_query(step)
            trace.faq_entry = result.entry if isinstance(result, FaqMatch) else trace.faq_entry
            step = resume_dialogue(steps, result)
        transition = step
    session.dialogue, commands = transition.state, transition.commands
    for command in commands:
        if isinstance(command, ProposeExample):
            trace.proposal = ExampleProposal(command.entry_key, await services.predictor.predict_text(command.question))

    messages = _create_renderer(services, session, context).render_acts(transition.system_acts)
    staff.deliver_reply(messages, session.dialogue, commands, services.generate_key)
    session.handoff, session.transcript = staff.handoff, staff.transcript
    if isinstance(dialogue_event, UserEvent):
        session.reply_count += 1
        session.last_message_time = context.now if transition.tracked_frame else session.last_message_time

    is_forgotten = any(isinstance(command, ForgetChat) for command in commands)
    log = tuple(map(encode_record, build_log_records(commands, session, queries.policy, now, services.rng)))
    return TurnResult(
        state=b"" if is_forgotten else encode_session(session),
        messages=tuple(staff.messages),
        effects=tuple(build_effects(commands, services, chat, context.now)),
        log=log,
        timer_due_at=None if is_forgotten else _get_timer_due_time(session),
        is_forgotten=is_forgotten,
        summary=_build_summary(dialogue_input, transition, trace, is_forgotten),
        staff_notes=tuple(staff.notes),
        is_handed_off=session.handoff is not None,
    )


def _open_session(stored: bytes | None, event: Event, now: datetime) -> SessionState:
    try:
        return decode_session(stored, now)
    except UnsupportedVersionError:
        if not _is_forget_request(event):  # A later release can read it, so only the user may erase it.
            raise
    except ValueError as error:
        logger.error("A chat's state is corrupt, so the chat starts anew with its bookings", extra={"error": error})
    return decode_session(None, now)


def _is_forget_request(event: Event, session: SessionState | None = None) -> bool:
    if isinstance(event, ButtonCallback):
        return parse_payload(event.payload).type == forget.COMMAND
    if not isinstance(event, Text):
        return False
    command = parse_command(event.text.strip())
    return (
        command.name == forget.COMMAND
        if command
        else bool(session and get_prompt_name(session.dialogue) == forget.COMMAND)
    )


def _is_payment_request(event: Event) -> bool:
    """A manager who has the chat may ask the traveller to pay."""
    if isinstance(event, ButtonCallback):
        return parse_payload(event.payload).type == PAY
    command = parse_command(event.text.strip()) if isinstance(event, Text) else None
    return command is not None and command.name in (PAY, "terms")


def _build_context(
    services: Services, chat: str, session: SessionState, now: datetime, is_new_session: bool
) -> DialogueContext:
    settings = services.settings
    return DialogueContext(
        now=now.astimezone(settings.timezone),
        airspace=services.search_service.airspace,
        rates=services.search_service.rates,
        contact=settings.contact,
        # Other channels answer only when asked, so a manager's messages could not reach them.
        has_staff_chat=settings.staff_chat is not None and has_inbox(chat),
        payment=build_payment_options(settings, is_telegram=has_inbox(chat)),
        max_hold_count=settings.holds_per_chat,
        has_quiz=services.answerer is not None,
        bound_intents=services.bindings.intents,
        bound_commands={name: command.action for name, command in services.bindings.commands.items()},
        is_new_session=is_new_session,
        is_after_long_pause=now - session.last_message_time > IDLE_TIMEOUT,
        is_rating_open=session.unrated_episode is not None,
    )


def _create_renderer(services: Services, session: SessionState, context: DialogueContext) -> Renderer:
    return Renderer(
        services.templates,
        context.rates,
        context.today,
        session.reply_count,
        session.dialogue.display_currency,
        services.agency.current,
    )


def _get_timer_due_time(session: SessionState) -> datetime | None:
    """Price checks wait while a manager has the chat."""
    next_check = session.handoff.ends if session.handoff else session.dialogue.next_watch_check
    return min(
        filter(None, (next_check, *(each.timer_due_at for each in session.dialogue.bookings.values()))), default=None
    )


def _build_summary(
    dialogue_input: DialogueInput | None, transition: Transition, trace: Trace, is_forgotten: bool
) -> dict[str, Any]:
    intent, commands = None, transition.commands
    if isinstance(dialogue_input, SlashCommand):
        intent = dialogue_input.name
    elif isinstance(dialogue_input, SemanticFrame) and dialogue_input.prediction:
        intent, trace.prediction = get_intent_name(dialogue_input), dialogue_input.prediction
    trace.parsed_frame = dialogue_input if isinstance(dialogue_input, SemanticFrame) else None
    trace.frame = transition.tracked_frame
    acts = [act for act in transition.system_acts if isinstance(act, SystemAct)]
    trace.system_act_names = [act.name for act in acts]
    if trace.faq_entry and not any(trace.faq_entry.answer in act.values.values() for act in acts):
        trace.faq_entry = None
    trace.is_unanswered = LogUnansweredQuestion() in commands
    trace.decisions = [command for command in commands if isinstance(command, LogDecision)]
    actions: list[str] = [each.decision.action for each in trace.decisions]
    state = DialogueState() if is_forgotten else transition.state
    return {
        "intent": intent,
        "actions": actions + [HANDOFF] * any(isinstance(command, OpenHandoff) for command in commands),
        "asks": get_prompt_name(state),
        "trip": serialize_trip(state.trip),
        "trace": trace,
    }
