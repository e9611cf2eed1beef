"""The passenger form, the final confirmation and the hold."""

from msgspec.structs import replace

from flights.details import Details, Gender, PassengerField
from flights.source import Travellers
from nlu_engine.frame import Act, PassengerName, Slot
from nlu_engine.gazetteer import load_gazetteer
from policies.actions import FORM_ACTIONS, Action
from policies.acts import MessageEnd, SystemAct, create_act, create_button
from policies.callbacks import CallbackData, compute_prompt_key
from policies.commands import CorrectTravellers, CreateHold, LogEpisodeEnd, LogRating
from policies.events import HoldCompleted, SystemEvent, TravellersUpdated
from policies.flows.base import Flow
from policies.flows.booking_status import show_booking
from policies.flows.buttons import AnswerType, create_answer_button, create_value_button, create_yes_no_buttons
from policies.flows.search import resume_search
from policies.flows.search_prompts import show_offer_card
from policies.queries import ReadBookings, Steps
from policies.selection.records import Ending
from policies.state.bookings import BookingSummary
from policies.state.dialogue import DialogueState
from policies.state.offers import is_same_itinerary
from policies.tracking.form import find_missing_detail
from policies.tracking.reuse import reuse_travellers
from policies.tracking.transitions import BOOKING_FLOW, apply_hold_success, clear_form, finish_hold_attempt
from policies.turn import Turn

RATE = "rate"
RATINGS = {"good": True, "bad": False}
THUMBS = {"👍": True, "👎": False}


class BookingFlow(Flow):
    name = BOOKING_FLOW
    trigger_acts = frozenset({Act.REUSE_PASSENGERS})
    callback_types = frozenset({RATE})
    actions = FORM_ACTIONS | {Action.HOLD}

    def handle_event(self, turn: Turn, event: SystemEvent) -> None:
        if isinstance(event, HoldCompleted):
            _finish_hold(turn, event)
        elif isinstance(event, TravellersUpdated):
            _finish_correction(turn, event.booking)

    def handle_callback(self, turn: Turn, data: CallbackData) -> None:
        if data.argument in RATINGS:
            _record_rating(turn, RATINGS[data.argument])
        else:
            turn.add_act("stale")
            resume_search(turn)

    def is_triggered(self, turn: Turn) -> bool:
        return super().is_triggered(turn) or _get_thumb_rating(turn) is not None

    def handle_frame(self, turn: Turn) -> Steps:
        if (rating := _get_thumb_rating(turn)) is not None:
            _record_rating(turn, rating)
            return
        bookings: list[BookingSummary] = yield ReadBookings()
        turn.remove_acts(self.trigger_acts, default=Act.QUESTION)
        turn.frame = replace(turn.frame, prediction=None)
        travellers = next((booking.travellers for booking in reversed(bookings) if booking.travellers), None)
        if travellers:
            turn.state, mentions = reuse_travellers(turn.state, travellers, turn.frame.mentions)
            turn.frame = replace(turn.frame, mentions=mentions)
        elif not turn.state.passengers:
            turn.add_act("nothing_to_reuse")

    def express_action(self, turn: Turn, action: Action, selection_state: DialogueState) -> None:
        offer = turn.state.selected_offer
        assert offer is not None
        if action is Action.HOLD:
            _request_hold(turn, selection_state)
            return
        if action is Action.CONFIRM_HOLD or offer != turn.previous_state.selected_offer:
            show_offer_card(turn, "chosen", offer)
        if action is Action.CONFIRM_HOLD:
            _confirm_hold(turn)
        elif action is Action.REQUEST_NAME:
            _request_name(turn)
        elif action is Action.REQUEST_PHONE:
            turn.add_act(action)
            turn.acts.append(MessageEnd(contact_button=create_act("button.contact")))
        else:
            _request_detail(turn)


def build_travellers(state: DialogueState) -> Travellers:
    """Details that were given for another offer, and that this one does not require, are not stored."""
    offer, given = state.selected_offer, state.details
    assert offer and state.phone
    details = Details(
        given.births if offer.requires_field(PassengerField.BIRTH_DATE) else (),
        given.genders if offer.requires_field(PassengerField.GENDER) else (),
        given.email if offer.needs_details else None,
        given.passports if offer.requires_field(PassengerField.PASSPORT) else (),
    )
    return Travellers(state.names, state.phone, details, tuple(passenger.surname for passenger in state.passengers))


def describe_passenger(passenger: PassengerName) -> SystemAct:
    return create_act("passenger", given_name=passenger.given_name, surname=passenger.surname)


def _describe_traveller(passenger: PassengerName, details: Details, index: int) -> SystemAct:
    items = [describe_passenger(passenger)]
    if details.genders:
        items.append(create_act(f"traveller.{details.genders[index]}"))
    if details.births:
        items.append(create_act("traveller.birth", day=details.births[index]))
    if details.passports:
        passport = details.passports[index]
        country = load_gazetteer().countries.get(passport.citizenship or "")
        citizenship = country.name if country else passport.citizenship
        items.append(create_act("traveller.passport", code=passport.number, day=passport.expires, text=citizenship))
    return create_act("traveller.summary", items=items)


def _request_detail(turn: Turn) -> None:
    state = turn.state
    slot, index = find_missing_detail(state)
    turn.add_act(f"request_detail.{slot}", text="" if slot is Slot.EMAIL else state.names[index])
    if slot is Slot.GENDER:
        turn.end_message([create_value_button(state, f"gender.{gender}", slot, gender) for gender in Gender])
    elif slot is Slot.CITIZENSHIP:
        turn.end_message([create_value_button(state, "citizenship", slot, "UA")])


def _request_name(turn: Turn) -> None:
    state = turn.state
    partial = next((passenger for passenger in state.passengers if not passenger.is_complete), None)
    if state.is_correcting_name:
        turn.add_act("request_name_correction", items=[passenger.full_name for passenger in state.passengers])
        if state.details.passports:
            turn.add_act("request_passport_correction")
    elif partial:
        turn.add_act("request_surname" if partial.given_name else "request_given_name", text=partial.full_name)
    elif state.party.size > 1:
        turn.add_act("request_nth_name", count=len(state.names) + 1, total=state.party.size)
    else:
        turn.add_act(Action.REQUEST_NAME)
    if not state.passengers and any(booking.travellers for booking in turn.bookings):
        turn.end_message([create_answer_button(state, "reuse_passengers", AnswerType.REUSE_PASSENGERS)])


def _confirm_hold(turn: Turn) -> None:
    state, offer = turn.state, turn.state.selected_offer
    assert offer is not None
    details = build_travellers(state).details
    turn.add_act(
        "confirm_passengers_and_contacts",
        items=[_describe_traveller(passenger, details, index) for index, passenger in enumerate(state.passengers)],
        text=", ".join(filter(None, (state.phone, details.email))),
    )
    edits = [create_answer_button(state, "edit_passenger", AnswerType.EDIT_PASSENGER)]
    if _get_corrected_booking(turn):
        turn.add_act("confirm_correction", code=state.replaced_booking)
    elif state.replaced_booking:
        turn.add_act("confirm_move", code=state.replaced_booking, amount=offer.total, currency=offer.currency)
        edits.append(create_answer_button(state, "new_trip", AnswerType.NEW_TRIP))
    else:
        turn.add_act(Action.CONFIRM_HOLD, amount=offer.total, currency=offer.currency)
    turn.end_message(create_yes_no_buttons(state, "yes" if state.replaced_booking else "hold"), edits)


def _get_corrected_booking(turn: Turn) -> BookingSummary | None:
    """The booking being replaced, if only its names or its phone change."""
    state = turn.state
    booking = next((booking for booking in turn.bookings if booking.code == state.replaced_booking), None)
    if booking is None or state.selected_offer is None or booking.party_size != state.party.size:
        return None
    is_same_fare = (booking.offer.total, booking.offer.cabin) == (
        state.selected_offer.total,
        state.selected_offer.cabin,
    )
    return booking if is_same_fare and is_same_itinerary(booking.offer, state.selected_offer) else None


def _request_hold(turn: Turn, selection_state: DialogueState) -> None:
    state = turn.state
    assert state.selected_offer is not None
    if booking := _get_corrected_booking(turn):
        turn.commands.append(CorrectTravellers(booking.code, build_travellers(state)))
    else:
        turn.commands.append(
            CreateHold(state.selected_offer, state.trip, build_travellers(state), state.replaced_booking)
        )
        turn.add_act(Action.HOLD)
    turn.update_state(approved_prompt_key=compute_prompt_key(selection_state))


def _finish_hold(turn: Turn, event: HoldCompleted) -> None:
    # The result may have waited in the inbox, so the booking is taken as it is now.
    booking = next((each for each in turn.bookings if event.booking and each.code == event.booking.code), None)
    if booking:
        turn.commands.append(LogEpisodeEnd(Ending.HELD, turn.state, booking.code))
        is_current_trip = turn.state.selected_offer is not None
        notification = replace(turn.state.bookings[booking.code], trip=turn.state.trip if is_current_trip else None)
        turn.state = replace(
            apply_hold_success(turn.state), bookings=turn.state.bookings | {booking.code: notification}
        )
        if booking.replaces:
            turn.add_act("holds.replaced", code=booking.replaces)
        show_booking(
            turn, "holds.made", booking, [create_button(f"rate.{name}", CallbackData(RATE, name)) for name in RATINGS]
        )
        return
    failure, offer = event.failure or "gone", turn.state.selected_offer
    turn.state = replace(finish_hold_attempt(turn.state), approved_prompt_key=None)
    turn.previous_state, turn.is_complete = turn.state, False
    if event.repriced_offer:
        failure = "renewed" if offer and offer.total == event.repriced_offer.total else "repriced"
        turn.update_state(selected_offer=offer and event.repriced_offer)
    elif failure == "refused.phone":
        turn.update_state(phone=None)
    elif failure == "refused.details":
        turn.update_state(passengers=(), details=Details())
    elif failure == "gone":
        turn.update_state(selected_offer=None, results=None, is_presented=False)
    turn.add_act(
        f"holds.{failure}",
        count=turn.context.max_hold_count,
        code=turn.state.replaced_booking,
        text=turn.context.contact,
    )
    if failure == "staff_only":
        turn.state, turn.is_complete = clear_form(turn.state), True


def _finish_correction(turn: Turn, booking: BookingSummary | None) -> None:
    state = turn.state
    is_updated = (
        booking
        and booking.travellers
        and (booking.travellers.names, booking.travellers.phone) == (state.names, state.phone)
    )
    turn.state = clear_form(finish_hold_attempt(state))
    if booking and booking.travellers and is_updated:
        turn.add_act(
            "holds.corrected", code=booking.code, items=booking.travellers.names, text=booking.travellers.phone
        )
    else:
        turn.add_act("holds.not_corrected", code=state.replaced_booking, text=turn.context.contact)


def _get_thumb_rating(turn: Turn) -> bool | None:
    """Right after a hold, with no prompt open, a thumb rates it."""
    is_open = turn.context.is_rating_open and not (turn.state.stack or turn.digression)
    return THUMBS.get(turn.frame.emoji) if is_open else None


def _record_rating(turn: Turn, is_positive: bool) -> None:
    turn.commands.append(LogRating(is_positive))
    turn.add_act("holds.rated")
    turn.is_complete = True
