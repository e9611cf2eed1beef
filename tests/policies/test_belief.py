import msgspec
import pytest
from msgspec.structs import replace
from user_frames import build_mention, build_user_frame, track_frames

from nlu_engine.frame import Act, SemanticFrame, Slot
from policies.actions import Action
from policies.selection.mask import get_allowed_actions
from policies.state.dialogue import DialogueState
from policies.tracking.rescoring.answers import settle_yes_or_no
from policies.tracking.transitions import apply_system_action

TRIP = {"origin": "WAW", "destination": "LON", "date": "завтра", "passengers": 1}


def build_nbest_frame(*hypotheses, act=Act.VALUE):
    """Each hypothesis is a slot, a value and a probability. The first is the top one."""
    best, *others = (build_mention(slot, value, confidence=probability) for slot, value, probability in hypotheses)
    return SemanticFrame(act, (replace(best, alternatives=tuple(others)),))


def list_rivals(state, slot):
    return [(each.trip[slot], pytest.approx(each.probability, abs=1e-3)) for each in state.rivals.get(slot, ())]


@pytest.fixture
def contested_state():
    return track_frames(build_nbest_frame(("destination", "ROM", 0.6), ("destination", "RIX", 0.3)))


def test_the_trip_has_the_top_hypothesis_and_the_belief_has_its_rival(contested_state):
    assert (contested_state.trip.destination, contested_state.confidence[Slot.DESTINATION]) == ("ROM", 0.6)
    assert list_rivals(contested_state, Slot.DESTINATION) == [("RIX", 0.3)]
    assert Action.OFFER_TOP_TWO in get_allowed_actions(contested_state)


def test_a_runner_up_of_two_messages_overtakes_the_top_hypothesis(contested_state):
    frame = build_nbest_frame(("destination", "RMO", 0.4), ("destination", "RIX", 0.3), act=Act.NO)
    state = track_frames(frame, state=contested_state)
    assert (state.trip.destination, state.confidence[Slot.DESTINATION]) == ("RIX", pytest.approx(0.3 + 0.3 * 0.75))
    assert list_rivals(state, Slot.DESTINATION) == [("RMO", 0.4)]


def test_an_uncertain_change_is_applied_and_the_old_value_stays_as_a_rival():
    state = track_frames(build_user_frame(destination="ROM"), build_user_frame(confidence=0.4, destination="RIX"))
    assert (state.trip.destination, list_rivals(state, Slot.DESTINATION)) == ("RIX", [("ROM", 0.6)])


def test_a_confirmation_removes_the_rivals(contested_state):
    state = track_frames(build_user_frame(Act.YES), state=apply_system_action(contested_state, Action.OFFER_TOP_TWO))
    assert (state.trip.destination, state.confidence[Slot.DESTINATION], state.rivals) == ("ROM", 1, {})


@pytest.mark.parametrize(("answer", "expected_destination"), [(Act.YES, "RIX"), (Act.NO, None)])
def test_after_a_denial_the_request_suggests_the_rival(contested_state, answer, expected_destination):
    asked = apply_system_action(contested_state, Action.CONFIRM_DESTINATION)
    denied = track_frames(build_user_frame(Act.NO), state=asked)
    assert (denied.trip.destination, list_rivals(denied, Slot.DESTINATION)) == (None, [("RIX", 0.75)])
    state = track_frames(build_user_frame(answer), state=apply_system_action(denied, Action.REQUEST_DESTINATION))
    assert (state.trip.destination, state.rivals) == (expected_destination, {})


def test_a_yes_to_an_open_question_accepts_no_unspoken_guess():
    missed = SemanticFrame(Act.VALUE, missed_mentions=(build_mention("origin", "BRQ", confidence=0.3),))
    state = apply_system_action(track_frames(missed), Action.REQUEST_OPEN)
    assert list_rivals(state, Slot.ORIGIN) == [("BRQ", 0.3)]
    assert track_frames(build_user_frame(Act.YES), state=state).trip.origin is None


def test_a_swap_drops_the_rivals(contested_state):
    assert track_frames(build_user_frame(origin="WAW"), build_user_frame(Act.SWAP), state=contested_state).rivals == {}


VALUES = {"origin": "KRK", "destination": "ROM", "place": "RIX", "date": "12 травня", "passengers": 2}


@pytest.mark.parametrize("alternative_slot", VALUES)
@pytest.mark.parametrize("slot", VALUES)
def test_a_state_can_be_stored_whichever_fields_two_readings_are_for(slot, alternative_slot):
    state = track_frames(
        build_nbest_frame((slot, VALUES[slot], 0.7), (alternative_slot, VALUES[alternative_slot], 0.6))
    )
    assert msgspec.json.decode(msgspec.json.encode(state), type=DialogueState) == state
    assert all(0 < confidence < 1 for confidence in state.confidence.values())


@pytest.mark.parametrize(
    ("action", "act", "expected_act"),
    [
        (Action.CONFIRM_TRIP, Act.OUT_OF_SCOPE, Act.YES),
        (Action.CONFIRM_HOLD, Act.OUT_OF_SCOPE, Act.OUT_OF_SCOPE),
        (Action.CONFIRM_HOLD, Act.NO, Act.REPEAT),
    ],
)
def test_a_runner_up_yes_confirms_a_trip_and_never_a_hold(action, act, expected_act):
    state = apply_system_action(track_frames(build_user_frame(**TRIP)), action)
    frame = SemanticFrame(act, confidence=0.5, act_alternatives=((Act.YES, 0.4),))
    assert settle_yes_or_no(state, frame, None).act is expected_act


def test_an_answer_to_a_request_takes_a_place_out_of_the_compared_ones():
    origins = SemanticFrame(Act.INFORM, (build_mention("origin", "BER"), build_mention("origin", "LON")))
    asked = apply_system_action(track_frames(origins), Action.REQUEST_DESTINATION)
    trip = track_frames(build_user_frame(place="LON"), state=asked).trip
    assert (trip.get_places(Slot.ORIGIN), trip.destination) == (("BER",), "LON")


def test_after_two_needless_confirmations_only_the_complete_trip_can_be_confirmed():
    state = DialogueState()
    for slot, action in (("origin", Action.CONFIRM_ORIGIN), ("destination", Action.CONFIRM_DESTINATION)):
        state = apply_system_action(
            track_frames(build_user_frame(confidence=0.7, **{slot: TRIP[slot]}), state=state), action
        )
        state = track_frames(build_user_frame(Act.YES), state=state)
    state = track_frames(build_user_frame(confidence=0.7, date="завтра"), state=state)
    assert Action.CONFIRM_DATE not in get_allowed_actions(state)
    state = track_frames(build_user_frame(passengers=1), state=state)
    assert get_allowed_actions(state) == (Action.SEARCH, Action.CONFIRM_TRIP)
