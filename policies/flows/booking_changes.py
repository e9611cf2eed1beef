"""Cancelling and changing a booking.

A change loads the booking into the form with `replaced_booking` set. The search and the form then run as usual.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from nlu_engine.context import Prompt
from nlu_engine.frame import Act, Mention, OfferRank, SemanticFrame, Slot
from nlu_engine.prediction import Polarity, Scope
from policies.actions import Action
from policies.acts import OfferCard, create_button
from policies.callbacks import CallbackData
from policies.commands import CancelBooking
from policies.events import CancellationCompleted, SystemEvent
from policies.flows.base import Flow
from policies.flows.booking_references import (
    as_reference,
    find_bookings,
    get_booked_trip,
    get_current_booking,
    is_on_route,
    refers_to_all,
)
from policies.flows.booking_status import CANCEL, describe_unsettled_money, list_bookings, refer_to_staff
from policies.flows.search import resume_search
from policies.queries import ReadBookings, Steps
from policies.state.bookings import BookingStatus, BookingSummary
from policies.state.dialogue import FlowFrame, HistoryEntry
from policies.state.offers import Results, describe_exactly, is_same_itinerary
from policies.state.trip import ESSENTIAL_SLOTS, Trip
from policies.tracking.answers import COMMIT_CONFIDENCE_THRESHOLD
from policies.tracking.form import FORM_SLOTS
from policies.tracking.history import append_entry
from policies.tracking.reuse import load_travellers
from policies.tracking.slot_updater import TRIP_SLOTS
from policies.tracking.tracker import RESTORING_ACTS
from policies.tracking.transitions import clear_form, reset_trip, set_pending_action
from policies.turn import Turn

CONFIRM_CANCEL, KEEP = "confirm_cancel", "keep"


class BookingChangesFlow(Flow):
    name = "booking_changes"
    trigger_acts = frozenset({Act.CANCEL_HOLD, Act.CHANGE_BOOKING})
    callback_types = frozenset({CANCEL, CONFIRM_CANCEL, KEEP})

    def handle_event(self, turn: Turn, event: SystemEvent) -> None:
        if isinstance(event, CancellationCompleted):
            _finish_cancellation(turn, event.booking)

    def handle_callback(self, turn: Turn, data: CallbackData) -> None:
        prompted = self._get_prompted_bookings(turn)
        bookings = [booking for booking in turn.bookings if booking.code == data.argument]
        if data.type == CANCEL and bookings:
            self._confirm_cancellation(turn, bookings)
        elif data.type != KEEP:
            _cancel_bookings(turn, prompted if any(booking in prompted for booking in bookings) else bookings)
        elif prompted:
            _keep_booking(turn)
        else:
            turn.add_act("stale")
            resume_search(turn)

    def handle_answer(self, turn: Turn, digression: FlowFrame) -> None:
        frame, prompted = turn.frame, self._get_prompted_bookings(turn)
        is_plain = all(isinstance(mention.value, OfferRank) for mention in frame.mentions)
        if digression.prompt == Prompt.BOOKING:
            if frame.act is Act.NO and is_plain:
                _keep_booking(turn)
            elif frame.mentions and frame.act in (Act.VALUE, Act.INFORM, Act.CHOOSE, Act.YES):
                turn.frame = replace(frame, act=Act.CANCEL_HOLD, mentions=tuple(map(as_reference, frame.mentions)))
        elif {Act.YES, Act.CANCEL_HOLD}.issuperset(frame.acts) and (
            is_plain or find_bookings(turn, frame.mentions) == prompted
        ):
            if frame.confidence >= COMMIT_CONFIDENCE_THRESHOLD:
                _cancel_bookings(turn, prompted)
            else:
                self.repeat_prompt(turn, digression)
        elif frame.acts in ((Act.NO,), (Act.UNDO,)) and is_plain:
            _keep_booking(turn)
        elif frame.act in (Act.NO, Act.VALUE) and any(mention.scope is Scope.BOOKING for mention in frame.mentions):
            turn.frame = replace(frame, act=Act.CANCEL_HOLD, secondary_acts=())

    def repeat_prompt(self, turn: Turn, digression: FlowFrame) -> None:
        if bookings := self._get_prompted_bookings(turn):
            self._confirm_cancellation(turn, bookings)

    def is_triggered(self, turn: Turn) -> bool:
        return super().is_triggered(turn) or bool(turn.bookings)

    def handle_frame(self, turn: Turn) -> Steps:
        state, frame, current = turn.state, turn.frame, get_current_booking(turn)
        has_new_value = any(mention.scope is not Scope.BOOKING for mention in frame.mentions)
        is_change = turn.has_act([Act.CHANGE_BOOKING]) and (has_new_value or frame.act is Act.CHANGE_BOOKING)
        if turn.has_act([Act.CANCEL_HOLD]) and not is_change:
            self._handle_cancellation(turn)
        elif not turn.bookings:
            _handle_without_booking(turn)
        elif turn.has_act([Act.CHANGE_BOOKING]) or (current and _corrects_booking(frame)):
            _start_change(turn)
        elif state.replaced_booking and _abandons_change(turn):
            _keep_booking(turn)
        elif current and turn.has_act(RESTORING_ACTS):
            yield from self._undo_booking(turn, current)

    def prepare_selection(self, turn: Turn) -> None:
        """Another offer on a booked route replaces that hold, unless the user asked for a further one."""
        state, offer = turn.state, turn.state.selected_offer
        if (
            offer is None
            or state.replaced_booking
            or state.is_additional_trip
            or state.passengers
            or state.is_hold_pending
        ):
            return
        held = (each for each in reversed(turn.bookings) if each.is_changeable and is_on_route(each, state.trip))
        if (booking := next(held, None)) is None or booking.travellers is None:
            return
        if is_same_itinerary(booking.offer, offer) and booking.party_size == state.party.size:
            turn.state, turn.is_complete = clear_form(state), True
            turn.add_act("holds.same_offer", code=booking.code)
        else:
            turn.state = replace(load_travellers(state, booking.travellers), replaced_booking=booking.code)

    def _handle_cancellation(self, turn: Turn) -> None:
        state, mentions = turn.state, turn.frame.mentions
        references = [m for m in mentions if m.scope is not Scope.TRIP or m.slot is Slot.OFFER]
        values = [m for m in mentions if m not in references and m.slot in TRIP_SLOTS]
        is_described = any(not isinstance(mention.value, OfferRank) for mention in mentions)
        if state.selected_offer and not state.replaced_booking and not (turn.bookings and is_described):
            turn.add_act("selection_dropped")
            turn.frame = SemanticFrame(Act.NO)
            return
        bookings = find_bookings(turn, mentions) or (find_bookings(turn, references) if values else ())
        if values and not find_bookings(turn, mentions) and len(bookings) == 1:
            _start_change(turn)  # «скасуй і знайди на 22-ге» keeps the seat until the new one is held.
            return
        if len(bookings) > 1 and state.replaced_booking and not is_described:
            bookings = [booking for booking in bookings if booking.code == state.replaced_booking]
        if len(bookings) == 1 or (bookings and refers_to_all(mentions)):
            self._confirm_cancellation(turn, bookings)
            return
        if turn.bookings:
            turn.add_act("holds.which")
            turn.push_prompt(self.name, Prompt.BOOKING)
        list_bookings(turn, bookings or turn.bookings)
        turn.is_complete = True

    def _confirm_cancellation(self, turn: Turn, bookings: Sequence[BookingSummary]) -> None:
        """Nothing is cancelled before a yes."""
        turn.is_complete = True
        if not (held := _filter_held(turn, bookings)):
            return
        codes = [booking.code for booking in held]
        turn.add_text(*(OfferCard(booking.offer, booking.party_size) for booking in held))
        turn.add_act("holds.confirm_cancel", items=codes)
        confirm = create_button("confirm_cancel", CallbackData(CONFIRM_CANCEL, codes[0]))
        turn.end_message([confirm, create_button("keep", CallbackData(KEEP))])
        turn.push_prompt(self.name, Prompt.CANCELLATION, " ".join(codes))

    def _get_prompted_bookings(self, turn: Turn) -> list[BookingSummary]:
        codes = turn.digression.subject.split() if turn.digression and turn.digression.flow == self.name else ()
        return [booking for booking in turn.bookings if booking.code in codes]

    def _undo_booking(self, turn: Turn, booking: BookingSummary) -> Steps:
        """Undo moves a moved booking back. A plain undo of any other booking is a cancellation."""
        bookings: list[BookingSummary] = yield ReadBookings()
        previous = next((each for each in bookings if each.code == booking.replaces), None)
        if previous and _load_booking(turn, booking):
            trip = replace(get_booked_trip(turn, previous), passengers=turn.state.trip.passengers)
            turn.update_state(trip=trip, selected_offer=None, pending_selection=describe_exactly(previous.offer))
            turn.frame = SemanticFrame(Act.QUESTION)
        elif turn.frame.mentions or turn.has_act([Act.RESTORE_FIRST]):
            _start_change(turn)
        elif not turn.is_complete:
            self._confirm_cancellation(turn, [booking])


def _corrects_booking(frame: SemanticFrame) -> bool:
    """Right after a hold, a name, a phone, another party or a denied value is about that hold."""
    slots = {mention.slot for mention in frame.mentions if mention.scope is Scope.TRIP}
    has_denial = frame.act is Act.NO or any(mention.polarity is Polarity.NEGATED for mention in frame.mentions)
    is_correction = slots == {Slot.PASSENGERS} or not FORM_SLOTS.isdisjoint(slots) or (has_denial and bool(slots))
    is_edit = Act.EDIT_PASSENGER in frame.acts and (
        bool(frame.mentions) or frame.confidence >= COMMIT_CONFIDENCE_THRESHOLD
    )
    return is_edit or (frame.act in (Act.VALUE, Act.NO) and is_correction)


def _abandons_change(turn: Turn) -> bool:
    state, frame = turn.state, turn.frame
    if frame.acts == (Act.NO,) and not frame.mentions:
        return state.pending_action in (Action.CONFIRM_HOLD, Action.SHOW_OFFERS, Action.REQUEST_CHANGE)
    return RESTORING_ACTS.issuperset(frame.acts) and all(m.polarity is Polarity.CLEARED for m in frame.mentions)


def _as_new_value(mention: Mention) -> Mention:
    return replace(mention, scope=Scope.TRIP if mention.slot in ESSENTIAL_SLOTS else Scope.OFFER)


def _filter_held(turn: Turn, bookings: Sequence[BookingSummary]) -> list[BookingSummary]:
    """Return the bookings that the traveller may change, and refer the others to staff."""
    for booking in bookings:
        if not booking.is_changeable:
            refer_to_staff(turn, booking)
    return [booking for booking in bookings if booking.is_changeable]


def _cancel_bookings(turn: Turn, bookings: Sequence[BookingSummary]) -> None:
    if not bookings:
        turn.add_act("holds.unknown")
    turn.commands += (CancelBooking(booking.code) for booking in _filter_held(turn, bookings))
    turn.is_complete = True


def _finish_cancellation(turn: Turn, booking: BookingSummary | None) -> None:
    if booking is None:
        turn.add_act("holds.cancel_failed")
        return
    is_cancelled = booking.status is not BookingStatus.CONFIRMED
    if is_cancelled:
        turn.add_act("holds.cancelled", code=booking.code)
        describe_unsettled_money(turn, booking)
    else:
        refer_to_staff(turn, booking)
    turn.update_state(approved_prompt_key=None)
    if turn.state.replaced_booking == booking.code:
        turn.state = clear_form(turn.state)
    if is_cancelled and booking.travellers and not turn.state.stack and is_on_route(booking, turn.state.trip):
        turn.state = load_travellers(turn.state, booking.travellers)  # For rebooking. The confirmation shows them.
        entry = HistoryEntry(turn.state.trip, describe_exactly(booking.offer))
        turn.update_state(history=append_entry(turn.state.history, entry))


def _keep_booking(turn: Turn) -> None:
    booking = next((each for each in turn.bookings if each.code == turn.state.replaced_booking), None)
    if booking:
        turn.state = replace(
            clear_form(turn.state),
            trip=get_booked_trip(turn, booking),
            confidence={},
            results=Results((booking.offer,), 1),
            is_presented=True,
        )
    turn.add_act("holds.kept")
    turn.is_complete = True


def _handle_without_booking(turn: Turn) -> None:
    """With nothing booked, «перенесіть на суботу» changes the search."""
    has_trip = turn.state.trip != Trip()
    if not has_trip and not turn.frame.mentions and turn.has_act([Act.CHANGE_BOOKING]):
        turn.add_act("holds.none")
    turn.remove_acts([Act.CHANGE_BOOKING], default=Act.VALUE if turn.frame.mentions else Act.QUESTION)


def _load_booking(turn: Turn, booking: BookingSummary) -> bool:
    """Make `booking` the trip, the selection and the form. Return False if the traveller may not change it."""
    if not _filter_held(turn, [booking]):
        turn.is_complete = True
        return False
    state = reset_trip(turn.state)
    state = replace(
        state, trip=get_booked_trip(turn, booking), history=turn.state.history, itinerary=turn.state.itinerary
    )
    state = replace(
        state, selected_offer=booking.offer, focus=describe_exactly(booking.offer), replaced_booking=booking.code
    )
    turn.state = turn.previous_state = load_travellers(state, booking.travellers) if booking.travellers else state
    return True


def _start_change(turn: Turn) -> None:
    state, mentions = turn.state, turn.frame.mentions
    references = [m for m in mentions if m.scope is Scope.BOOKING and m.slot is not Slot.PASSENGER]
    # A reference that fits no booking is the new value: «поміняйте рейс на вечірній».
    targets = [m for m in references if m.slot in TRIP_SLOTS and not find_bookings(turn, [m])]
    references = [m for m in references if m not in targets]
    mentions = tuple(_as_new_value(m) if m in targets else m for m in mentions)
    mentions = tuple(m for m in mentions if m not in references or m.slot is Slot.NAME)
    bookings = find_bookings(turn, references) or turn.bookings
    on_route = [each for each in bookings if each.code == state.replaced_booking or is_on_route(each, state.trip)]
    booking = (on_route or bookings)[-1]
    # While offers on the booked route are shown, «перебронюй на другий» refers to that list.
    is_browsing = state.pending_action is not None and is_on_route(booking, state.trip) and booking.travellers
    if state.replaced_booking != booking.code and is_browsing and booking.travellers and _filter_held(turn, [booking]):
        turn.state = replace(load_travellers(state, booking.travellers), replaced_booking=booking.code)
    elif state.replaced_booking != booking.code and not _load_booking(turn, booking):
        return
    has_change = any(not isinstance(m.value, OfferRank) or m.value is not OfferRank.SAME for m in mentions)
    default = Act.VALUE if has_change else Act.CHOOSE if is_browsing else Act.QUESTION
    turn.remove_acts([Act.CHANGE_BOOKING, Act.CANCEL_HOLD, Act.NO, Act.YES], default=default)
    turn.frame = replace(turn.frame, mentions=mentions if has_change else ())
    if turn.frame.act is Act.QUESTION and not is_browsing:
        turn.state = set_pending_action(turn.state, Action.REQUEST_CHANGE)
        turn.add_act("holds.what_to_change", code=booking.code)
        turn.is_complete = True
