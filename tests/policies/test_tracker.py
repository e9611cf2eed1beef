from datetime import date, time
from decimal import Decimal

import pytest
from msgspec.structs import replace
from user_frames import TRACKER_CONTEXT, build_user_frame, track_frames

from nlu_engine.frame import Act, Budget, Mention, Numbers, People, SemanticFrame, Shift, Slot
from nlu_engine.values import Cabin, Money, TimeWindow
from policies.actions import Action
from policies.selection.mask import get_allowed_actions
from policies.state.trip import Party
from policies.state.validation import ValidationCode
from policies.summary import serialize_trip
from policies.tracking.tracker import TrackerContext, track_frame
from policies.tracking.transitions import apply_system_action

TRIP = build_user_frame(origin="WAW", destination="ROM", date="15 червня", passengers=2)
FIELDS = {"origin": "WAW", "destination": "ROM", "date": "2027-06-15", "passengers": 2}


def get_fields(state):
    return serialize_trip(state.trip)


def get_issue_codes(state):
    return [note.code for note in state.validation_issues]


@pytest.mark.parametrize(
    ("frame", "change"),
    [
        (build_user_frame(Act.NO, origin="KRK"), {"origin": "KRK"}),
        (build_user_frame(Act.SWAP), {"origin": "ROM", "destination": "WAW"}),
        (build_user_frame(Act.SWAP, origin="ROM", destination="WAW"), {"origin": "ROM", "destination": "WAW"}),
        (build_user_frame(date=Shift(1)), {"date": "2027-06-16"}),
        (build_user_frame(date="наступного дня"), {"date": "2027-06-16"}),
        (build_user_frame(passengers=People(total=3, added_adults=1)), {"passengers": 3}),
        (build_user_frame(rejected={"passengers": 1}), {"passengers": 1}),
        (build_user_frame(rejected={"passengers": 2}), {"passengers": None}),
        (build_user_frame(date="16-го", rejected={"date": "15-го"}), {"date": "2027-06-16"}),
        (build_user_frame(date="липня", rejected={"date": "червня"}), {"date": "2027-07-15"}),
        (build_user_frame(rejected={"nonstop": False}), {"nonstop": True}),
        (build_user_frame(rejected={"date": "15-го"}), {"date": None}),
        (build_user_frame(rejected={"origin": "WAW"}), {"origin": None}),
        (build_user_frame(rejected={"origin": "WMI"}), {}),
        (build_user_frame(place="MIL", rejected={"place": "ROM"}), {"destination": "MIL"}),
        (build_user_frame(place="MIL", rejected={"place": "WAW"}), {"origin": "MIL"}),
        (build_user_frame(origin="FCO"), {"origin": "FCO", "destination": None}),
        (build_user_frame(return_date="20-го"), {"return_date": "2027-06-20"}),
        (build_user_frame(return_date="тиждень"), {"return_date": "2027-06-22", "stay_days": 7}),
        (build_user_frame(date="31 червня", cabin=Cabin.BUSINESS), {"date": None, "cabin": "business"}),
        (build_user_frame(rejected={"airline": "FR"}), {"avoided_airlines": ["FR"]}),
        (build_user_frame(Act.OUT_OF_SCOPE, destination="NAP"), {}),
        (build_user_frame(Act.START_OVER, confidence=0.5), {}),
        (build_user_frame(Act.START_OVER, origin="PRG"), dict.fromkeys(FIELDS) | {"origin": "PRG"}),
    ],
)
def test_a_message_changes_only_what_it_names(frame, change):
    assert get_fields(track_frames(TRIP, frame)) == {name: value for name, value in (FIELDS | change).items() if value}


def test_clearing_one_field_keeps_the_others():
    limits = build_user_frame(airline="LO", nonstop=True, budget=Budget(Money(Decimal(100), "EUR")))
    state = track_frames(TRIP, limits, build_user_frame(cleared=["airline"]))
    assert get_fields(state) == FIELDS | {"nonstop": True, "max_price": 100, "currency": "EUR"}


def test_a_new_sum_keeps_the_budgets_currency_and_scope():
    first, second = Budget(Money(Decimal(400), "PLN"), for_all=True), Budget(Money(Decimal(700), None))
    assert track_frames(build_user_frame(budget=first), build_user_frame(budget=second)).trip.budget == Budget(
        Money(Decimal(700), "PLN"), True
    )


def test_an_unprompted_city_is_the_destination():
    assert get_fields(track_frames(build_user_frame(place="ROM"))) == {"destination": "ROM"}


@pytest.mark.parametrize(("text", "party"), [("три", Party(1, 1, (3,))), ("троє", Party(2, 1))])
def test_only_a_plain_number_is_an_age(text, party):
    asked = apply_system_action(track_frames(build_user_frame(passengers=People(children=1))), Action.REQUEST_AGES)
    frame = SemanticFrame(Act.VALUE, (Mention(Slot.PASSENGERS, People(total=3), text=text),))
    assert track_frames(frame, state=asked).trip.passengers == party


def test_any_airline_but_one_keeps_the_exception():
    assert track_frames(build_user_frame(cleared=["airline"], rejected={"airline": "FR"})).trip.avoided_airlines == (
        "FR",
    )


@pytest.mark.parametrize(
    ("question", "frame", "expected"),
    [
        (Action.REQUEST_DESTINATION, build_user_frame(place="KRK"), {"destination": "KRK"}),
        (Action.REQUEST_DATE, build_user_frame(place="KRK"), {"origin": "KRK"}),
        (Action.REQUEST_DATE, build_user_frame(number=Numbers((5,))), {"date": "2027-04-05"}),
        (Action.REQUEST_PASSENGERS, build_user_frame(number=Numbers((5,))), {"passengers": 5}),
        (Action.REQUEST_RETURN, build_user_frame(date="5 травня"), {"return_date": "2027-05-05"}),
    ],
)
def test_a_bare_value_answers_the_open_question(question, frame, expected):
    assert get_fields(track_frames(frame, state=apply_system_action(track_frames(), question))) == expected


def test_a_guessed_role_is_confirmed_before_any_search():
    state = track_frames(TRIP, build_user_frame(Act.NO, place="MIL"))
    assert state.trip.destination == "MIL"
    assert get_allowed_actions(state) == (Action.CONFIRM_DESTINATION,)
    assert Action.SEARCH in get_allowed_actions(
        track_frames(build_user_frame(Act.YES), state=apply_system_action(state, Action.CONFIRM_DESTINATION))
    )


def test_an_ambiguous_place_is_offered_and_never_guessed():
    state = track_frames(TRIP, build_user_frame(destination="BCN MAD"))
    assert state.trip.destination is None
    assert get_allowed_actions(state) == (Action.OFFER_CANDIDATES,)
    assert (
        track_frames(
            build_user_frame(offer=2), state=apply_system_action(state, Action.OFFER_CANDIDATES)
        ).trip.destination
        == "MAD"
    )


def test_the_return_date_follows_a_stay_but_not_a_date():
    assert track_frames(
        TRIP, build_user_frame(return_date="тиждень"), build_user_frame(date="1 липня")
    ).trip.return_date == date(2027, 7, 8)
    state = track_frames(TRIP, build_user_frame(return_date="20 червня"), build_user_frame(date="1 липня"))
    assert get_issue_codes(state) == [ValidationCode.RETURN_TOO_EARLY]
    assert Action.REQUEST_RETURN in get_allowed_actions(state)


def test_a_date_that_passed_during_a_pause_is_dropped_with_the_reason():
    state = track_frame(
        track_frames(TRIP), build_user_frame(Act.GREET), TrackerContext(date(2027, 6, 16), TRACKER_CONTEXT.airspace)
    )
    assert get_fields(state) == {"origin": "WAW", "destination": "ROM", "passengers": 2}
    assert get_issue_codes(state) == [ValidationCode.DATE_PASSED]


def test_repeating_a_value_raises_its_confidence():
    frame = build_user_frame(origin="WAW", confidence=0.6)
    assert track_frames(frame, frame).confidence[Slot.ORIGIN] == pytest.approx(0.84)


def test_a_closed_city_stays_until_another_is_taken():
    state = track_frames(replace(TRIP, mentions=TRIP.mentions[1:]), build_user_frame(origin="LWO"))
    assert (state.trip.origin, state.closed_slots) == ("LWO", (Slot.ORIGIN,))
    assert get_fields(track_frames(build_user_frame(place="RZE"), state=state)) == FIELDS | {"origin": "RZE"}


@pytest.mark.parametrize(
    ("messages", "party"),
    [
        ([People(children=1)], Party(1, 1)),
        ([People(companions=1, children=2, ages=(3, 9))], Party(2, 2, (3, 9))),
        ([People(adults=2, infants=1)], Party(2, 1, (0,))),
        ([People(total=3, children=1)], Party(2, 1)),
        ([People(children=1), People(adults=2)], Party(2, 1)),
        ([People(children=2), People(ages=(4,)), People(ages=(7,))], Party(1, 2, (4, 7))),
        ([People(children=1, ages=(4,)), People(ages=(5,))], Party(1, 1, (5,))),
        ([People(children=1), People(ages=(19,))], Party(2)),
        ([People(children=1, ages=(20,))], Party(2)),
        ([People(adults=2, children=1), People(total=1)], Party(1)),
        ([People(total=2), People(added_children=1)], Party(2, 1)),
        ([People(total=2), People(added_adults=1)], Party(3)),
        ([People(uncounted=True, ages=(2, 6))], Party(1, 2, (2, 6))),
        ([People(uncounted=True)], None),
        ([People(total=10)], None),
        ([People(total=0)], None),
    ],
)
def test_the_party(messages, party):
    assert track_frames(*(build_user_frame(passengers=people) for people in messages)).trip.passengers == party


def test_a_child_can_stay_behind():
    family = build_user_frame(passengers=People(adults=2, children=1, ages=(5,)))
    assert track_frames(
        family, build_user_frame(rejected={"passengers": People(added_children=-1)})
    ).trip.passengers == Party(2)


@pytest.mark.parametrize(
    ("first", "second", "window"),
    [
        (TimeWindow(after=time(14)), TimeWindow(before=time(20)), TimeWindow(time(14), time(20))),
        (TimeWindow(before=time(20)), TimeWindow(after=time(14)), TimeWindow(time(14), time(20))),
        (TimeWindow(after=time(18)), TimeWindow(before=time(10)), TimeWindow(before=time(10))),
        (TimeWindow(after=time(14)), TimeWindow(after=time(16)), TimeWindow(after=time(16))),
        (TimeWindow(time(5), time(12)), TimeWindow(before=time(20)), TimeWindow(before=time(20))),
    ],
)
def test_a_second_bound_closes_an_open_window_when_it_can(first, second, window):
    assert track_frames(TRIP, build_user_frame(hours=first), build_user_frame(hours=second)).trip.hours == window
