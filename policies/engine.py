"""The dialogue's one entry point, shared by the bot and the simulator.

`advance_dialogue` is a generator with no I/O. It yields each query, is sent the result, and returns a `Transition`.
"""

from typing import Any

from msgspec import Struct

from nlu_engine.frame import Act, SemanticFrame
from nlu_engine.value_calibration import calibrate_frame
from policies.actions import PREPARING_ACTIONS, Action
from policies.acts import MessageEnd, SystemAct, TripSummary
from policies.callbacks import CallbackData
from policies.commands import Command, LogDecision, LogEpisodeEnd
from policies.events import DialogueInput, FileReceived, SlashCommand, UnparsedMessage, UserInput
from policies.flows import FLOWS, FLOWS_BY_NAME, SEARCH, get_action_flow
from policies.flows.search_prompts import echo_changes
from policies.queries import Query, SearchOffers, SelectAction, SourceFailure, Steps
from policies.selection.mask import get_allowed_actions
from policies.selection.policy import Decision
from policies.selection.records import Ending
from policies.state.dialogue import DialogueState
from policies.state.offers import Results
from policies.state.trip import Trip
from policies.summary import build_nlu_context
from policies.tracking.rescoring import rescore_frame
from policies.tracking.tracker import TrackerContext, track_frame
from policies.tracking.transitions import (
    apply_long_pause,
    apply_preparing_action,
    apply_search_results,
    apply_system_action,
    set_pending_action,
)
from policies.turn import DialogueContext, Turn

MAX_SEARCH_COUNT = 3  # In one turn's policy loop.
# A digression's prompt survives these.
DIGRESSION_ACTS = frozenset({Act.QUESTION, Act.REMARK, Act.PAUSE, Act.RESUME, Act.EMERGENCY, Act.REPEAT})


class Transition(Struct, frozen=True):
    state: DialogueState
    system_acts: list[SystemAct | MessageEnd]
    commands: list[Command]
    tracked_frame: SemanticFrame | None  # What reached the tracker.


def advance_dialogue(
    state: DialogueState, dialogue_input: DialogueInput, context: DialogueContext
) -> Steps[Transition]:
    turn, tracked_frame = Turn(state, context), None
    for flow in FLOWS:
        yield from flow.start_turn(turn, dialogue_input) or ()
    if isinstance(dialogue_input, FileReceived):
        for flow in FLOWS:
            yield from flow.handle_file(turn, dialogue_input) or ()
        if turn.is_complete or dialogue_input.caption is None:
            return Transition(turn.state, turn.acts, turn.commands, None)
        dialogue_input = dialogue_input.caption
    if isinstance(dialogue_input, SemanticFrame | CallbackData | SlashCommand | UnparsedMessage):
        yield from _dispatch_user_input(turn, dialogue_input)
        if not turn.is_complete:
            tracked_frame = turn.frame
            _track_frame(turn)
    else:
        turn.is_complete = True  # Unless a flow has the search go on.
        for flow in FLOWS:
            yield from flow.handle_event(turn, dialogue_input) or ()
        for flow in FLOWS:
            yield from flow.finish_event(turn, dialogue_input) or ()
    if not turn.is_complete and turn.digression and DIGRESSION_ACTS.issuperset(turn.frame.acts):
        FLOWS_BY_NAME[turn.digression.flow].repeat_prompt(turn, turn.digression)
    if not turn.is_complete:
        yield from _run_policy_loop(turn)
        for flow in FLOWS:
            yield from flow.finish_turn(turn) or ()
    for flow in FLOWS:
        flow.finish_reply(turn)
    return Transition(turn.state, turn.acts, turn.commands, tracked_frame)


def resume_dialogue(steps: Steps[Transition], result: Any = None) -> Query | Transition:
    """Send the last query's `result`, and return the next query or the finished turn."""
    try:
        return steps.send(result)
    except StopIteration as stop:
        transition: Transition = stop.value
        return transition


def _dispatch_user_input(turn: Turn, user_input: UserInput) -> Steps:
    """The top of the stack answers first. Then each flow that the frame triggers takes its part."""
    turn.pop_prompt()
    match user_input:
        case UnparsedMessage(explanation):
            turn.acts.append(explanation)
        case CallbackData():
            owner = next((flow for flow in FLOWS if user_input.type in flow.callback_types), SEARCH)
            yield from owner.handle_callback(turn, user_input) or ()
        case SlashCommand():
            owner = next((flow for flow in FLOWS if flow.has_command(turn, user_input.name)), SEARCH)
            yield from owner.handle_command(turn, user_input) or ()
        case SemanticFrame():
            calibrated = calibrate_frame(user_input, build_nlu_context(turn.state))
            turn.frame = rescore_frame(turn.state, calibrated, turn.context.today)
            if turn.digression:
                yield from FLOWS_BY_NAME[turn.digression.flow].handle_answer(turn, turn.digression) or ()
    for flow in FLOWS:
        if not turn.is_complete and flow.is_triggered(turn):
            yield from flow.handle_frame(turn) or ()


def _track_frame(turn: Turn) -> None:
    before, context = turn.state, turn.context
    state = turn.state = track_frame(before, turn.frame, TrackerContext(context.today, context.airspace))
    if context.is_after_long_pause:
        turn.commands.append(LogEpisodeEnd(Ending.GAVE_UP, before))
        if state.trip != Trip() and state.trip == before.trip and state.act not in (Act.THANK, Act.BYE):
            turn.add_act("resumed", trip=TripSummary(state.trip))
        turn.state = apply_long_pause(state)
    if state.act is Act.START_OVER:
        turn.commands.append(LogEpisodeEnd(Ending.STARTED_OVER, before))
        turn.previous_state = DialogueState()


def _select_action(turn: Turn) -> Steps[Decision]:
    allowed = get_allowed_actions(turn.state, turn.context.has_staff_chat or turn.context.contact is not None)
    decision: Decision = yield SelectAction(turn.state, allowed)
    turn.commands.append(LogDecision(turn.state, allowed, decision))
    return decision


def _run_policy_loop(turn: Turn) -> Steps:
    """Select an action. After a search, select again."""
    failure = SourceFailure.DOWN
    for _ in range(MAX_SEARCH_COUNT + 1):
        for flow in FLOWS:
            yield from flow.prepare_selection(turn) or ()
        if turn.is_complete:
            return
        while (decision := (yield from _select_action(turn))).action in PREPARING_ACTIONS:
            turn.state = apply_preparing_action(turn.state, decision.action, turn.context.today)
        if decision.action is not Action.SEARCH:
            selection_state, turn.state = turn.state, apply_system_action(turn.state, decision.action)
            echo_changes(turn, decision.action)
            yield from get_action_flow(decision.action).express_action(turn, decision.action, selection_state) or ()
            return
        results: Results | SourceFailure = yield SearchOffers(
            turn.state.trip, replaced_booking=turn.state.replaced_booking
        )
        if isinstance(results, SourceFailure):
            failure = results
            break
        turn.state = apply_search_results(turn.state, results)
    echo_changes(turn, None)
    turn.add_act(failure)
    turn.state = set_pending_action(turn.state, None)
