"""Special needs, such as a wheelchair or a pet. Each goes on a booking as a request that staff answer."""

from collections.abc import Iterable

from nlu_engine.context import Prompt
from nlu_engine.faq.entries import FaqMatch
from nlu_engine.frame import Act, Slot
from nlu_engine.resolvers.service_wording import find_special_needs, is_phrased_as_question, names_booking, states_need
from policies.acts import SystemAct, create_act, create_button
from policies.callbacks import CallbackData
from policies.commands import Submission, SubmitToStaff
from policies.events import HoldCompleted, SystemEvent
from policies.flows.base import Flow
from policies.flows.booking_references import find_named_bookings, is_on_route
from policies.flows.booking_status import describe_request, end_side_question
from policies.queries import FindAnswer, Steps
from policies.state.bookings import BookingSummary, RequestKind
from policies.state.dialogue import FlowFrame
from policies.state.trip import Trip
from policies.tracking.answers import COMMIT_CONFIDENCE_THRESHOLD
from policies.turn import REPROMPT, Turn

REQUEST = "request"
MAX_TEXT_LENGTH = 500
MAX_BARE_WORD_COUNT = 4  # «крісло колісне» alone may be a request. A longer remark with the word is not.
# The model tags a need's own words with these, so they do not show that the message also changes the trip.
INCIDENTAL_SLOTS = frozenset({Slot.BAGGAGE, Slot.CONDITION, Slot.PASSENGER, Slot.BOOKING_CODE})
ANSWER_ACTS = frozenset({Act.YES, Act.BOOK, Act.CHOOSE})


class SpecialRequestsFlow(Flow):
    name = "special_requests"
    callback_types = frozenset({REQUEST})

    def finish_event(self, turn: Turn, event: SystemEvent) -> None:
        if isinstance(event, HoldCompleted) and event.booking and turn.state.special_needs:
            for kind, text in turn.state.special_needs.items():
                _submit_request(turn, event.booking.code, kind, text)
            turn.end_message()
            turn.update_state(special_needs={})

    def handle_callback(self, turn: Turn, data: CallbackData) -> None:
        is_prompted = turn.digression is not None and turn.digression.flow == self.name
        if turn.digression and is_prompted and turn.digression.subject.startswith(f"{data.argument} "):
            _submit_prompted(turn, turn.digression)
        else:
            turn.add_act("request.not_sent" if is_prompted else "stale")
        end_side_question(turn)

    def handle_answer(self, turn: Turn, digression: FlowFrame) -> None:
        if turn.frame.act in (Act.YES, Act.BOOK):
            _submit_prompted(turn, digression)
        elif turn.frame.acts == (Act.NO,) and not turn.frame.mentions:
            turn.add_act("request.not_sent")
        else:
            turn.digression = None
            return
        end_side_question(turn)

    def is_triggered(self, turn: Turn) -> bool:
        return turn.frame.prediction is not None

    def handle_frame(self, turn: Turn) -> Steps:
        prediction = turn.frame.prediction
        assert prediction is not None
        needs, is_question = find_special_needs(prediction), is_phrased_as_question(prediction)
        if not needs or (turn.has_act([Act.CANCEL_HOLD]) and names_booking(prediction)):
            return
        is_stated = states_need(prediction)
        is_bare = not is_stated and any(needs.values()) and len(prediction.words) <= MAX_BARE_WORD_COUNT
        text, act_count = prediction.text[:MAX_TEXT_LENGTH], len(turn.acts)
        has_other_content = any(mention.slot not in INCIDENTAL_SLOTS for mention in turn.frame.mentions)
        booking = _find_booking(turn, prediction.text, has_other_content)
        if booking is None:
            _remember_needs(turn, {} if is_question else needs, text, is_stated)
        elif is_question or is_bare:
            if not any(kind in booking.request_statuses for kind in needs):
                match: FaqMatch = yield FindAnswer(prediction)
                turn.add_text(*[match.entry.answer] if match.entry else [])
            self._report_requests(turn, booking, needs, text)
        elif is_stated or not any(needs.values()):
            _apply_needs(turn, booking, needs, text)
        is_answer = turn.state.pending_action is not None and turn.has_act(ANSWER_ACTS)
        is_call = turn.has_act([Act.HUMAN]) and turn.frame.confidence >= COMMIT_CONFIDENCE_THRESHOLD
        if len(turn.acts) > act_count and not (turn.is_complete or has_other_content or is_answer or is_call):
            turn.frame = REPROMPT
            if booking:
                end_side_question(turn)

    def _report_requests(self, turn: Turn, booking: BookingSummary, kinds: Iterable[str], text: str) -> None:
        """Give the status of each of `kinds` that was requested, and offer to request the others."""
        missing = []
        for kind in kinds:
            if kind in booking.request_statuses:
                describe_request(turn, booking, kind)
            else:
                missing.append(kind)
        if missing:
            key = f"{booking.code} {','.join(missing)}"
            turn.add_act("request.offer", code=booking.code, items=list(map(_name_kind, missing)))
            send = create_button("request.send", CallbackData(REQUEST, key))
            turn.end_message([send, create_button("request.skip", CallbackData(REQUEST))])
            turn.push_prompt(self.name, Prompt.CONFIRMATION, f"{key} {text}")


def _find_booking(turn: Turn, text: str, has_other_content: bool) -> BookingSummary | None:
    """Return None while the traveller is describing or booking another trip."""
    if named := find_named_bookings(turn.bookings, text):
        return named[-1]
    names_place = has_other_content and turn.has_act([Act.INFORM, Act.NEW_TRIP])
    if turn.state.selected_offer or turn.state.is_hold_pending or turn.state.is_additional_trip or names_place:
        return None
    trip = turn.state.trip
    bookings = [each for each in turn.bookings if trip == Trip() or is_on_route(each, trip)]
    return bookings[-1] if bookings else None


def _remember_needs(turn: Turn, needs: dict[str, bool], text: str, is_stated: bool) -> None:
    remembered = dict(turn.state.special_needs)
    for kind, is_needed in needs.items():
        if is_needed and is_stated:
            remembered[RequestKind(kind)] = text
            turn.add_act("request.remembered", text=_name_kind(kind))
        elif not is_needed and kind in remembered:
            del remembered[RequestKind(kind)]
            turn.add_act("request.not_sent")
    turn.update_state(special_needs=remembered)


def _apply_needs(turn: Turn, booking: BookingSummary, needs: dict[str, bool], text: str) -> None:
    for kind in (kind for kind, is_needed in needs.items() if is_needed):
        _submit_request(turn, booking.code, kind, text)
    withdrawn = [kind for kind, is_needed in needs.items() if not is_needed and kind in booking.request_statuses]
    for kind in withdrawn:
        turn.commands.append(SubmitToStaff(booking.code, Submission.WITHDRAWAL, kind=kind))
        turn.add_act("request.withdrawn", code=booking.code, text=_name_kind(kind))
    if not withdrawn and not any(needs.values()) and not turn.frame.mentions:
        turn.add_act("request.none", code=booking.code)


def _submit_prompted(turn: Turn, digression: FlowFrame) -> None:
    code, kinds, text = digression.subject.split(" ", 2)
    for kind in kinds.split(","):
        _submit_request(turn, code, kind, text)


def _submit_request(turn: Turn, code: str, kind: str, text: str) -> None:
    turn.commands.append(SubmitToStaff(code, Submission.REQUEST, text, kind=kind))
    turn.add_act("request.sent", code=code, text=_name_kind(kind))


def _name_kind(kind: str) -> SystemAct:
    return create_act(f"request.kind.{kind}")
