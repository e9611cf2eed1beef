from collections import Counter
from dataclasses import replace
from itertools import combinations
from random import Random

import pytest
from user_frames import TRACKER_CONTEXT, build_user_frame, track_frames

from nlu_engine.frame import Act, Slot
from policies.actions import CONFIRMATIONS, PREPARING_ACTIONS, REQUESTS, Action
from policies.selection.features import FEATURE_COUNT, extract_features
from policies.selection.learned import LearnedPolicy, Preference
from policies.selection.mask import get_allowed_actions
from policies.selection.network import read_bundle
from policies.selection.rules import RulePolicy, Thresholds
from policies.state.dialogue import DialogueState
from policies.state.offers import Results
from policies.tracking.transitions import (
    apply_hold_success,
    apply_preparing_action,
    apply_search_results,
    apply_system_action,
)

TRIP = {"origin": "WAW", "destination": "LON", "date": "завтра", "passengers": 1}
PARTS = [part for size in range(len(TRIP)) for part in combinations(TRIP, size)]
LEARNED = LearnedPolicy.from_bundle()
SHIPPED = [LEARNED, RulePolicy(read_bundle()[1].rules)]


def choose_action(policy, state, has_staff=False):
    return policy.select_action(state, get_allowed_actions(state, has_staff), Random(0)).action


def count_actions(policy, state, times=2000):
    rng, allowed = Random(0), get_allowed_actions(state)
    return Counter(policy.select_action(state, allowed, rng) for _ in range(times))


@pytest.mark.parametrize("policy", SHIPPED)
@pytest.mark.parametrize("confidence", [0.95, 0.99, 1.0])
@pytest.mark.parametrize("informed_slots", PARTS)
def test_a_clear_traveller_is_asked_only_what_is_missing_in_the_natural_order(policy, confidence, informed_slots):
    state = track_frames(
        build_user_frame(Act.INFORM, confidence=confidence, **{name: TRIP[name] for name in informed_slots})
    )
    for name in (name for name in TRIP if name not in informed_slots):
        action = choose_action(policy, state)
        assert REQUESTS.get(action) == name
        state = track_frames(
            build_user_frame(confidence=confidence, **{name: TRIP[name]}), state=apply_system_action(state, action)
        )
    assert choose_action(policy, state) is Action.SEARCH


@pytest.mark.parametrize("policy", SHIPPED)
@pytest.mark.parametrize("confidence", [0.6, 0.75, 0.9])
def test_a_low_confidence_user_who_says_yes_reaches_the_search_within_seven_questions(policy, confidence):
    state = track_frames(build_user_frame(Act.INFORM, confidence=confidence))
    while (action := choose_action(policy, state)) is not Action.SEARCH:
        if action in PREPARING_ACTIONS:
            state = apply_preparing_action(state, action, TRACKER_CONTEXT.today)
            continue
        assert state.turn_count <= 7
        state = apply_system_action(state, action)
        slot = REQUESTS.get(state.pending_action)
        answer = build_user_frame(confidence=confidence, **{slot: TRIP[slot]}) if slot else build_user_frame(Act.YES)
        state = track_frames(answer, state=state)


@pytest.mark.parametrize(("confidence", "allowed"), [(0.95, 1), (0.9, 2)])
def test_only_a_low_confidence_trip_may_be_narrowed(confidence, allowed):
    state = apply_search_results(
        track_frames(build_user_frame(confidence=confidence, **TRIP)), Results(offers=("an offer",), matching=30)
    )
    assert get_allowed_actions(state) == (Action.SHOW_OFFERS, Action.NARROW)[:allowed]


@pytest.mark.parametrize("policy", SHIPPED)
def test_a_low_confidence_trip_is_confirmed_before_the_search(policy):
    assert choose_action(policy, track_frames(build_user_frame(confidence=0.5, **TRIP))) in (
        *CONFIRMATIONS,
        Action.CONFIRM_TRIP,
    )


def test_exploration_is_as_likely_as_it_is_logged():
    decisions = count_actions(replace(LEARNED, exploration=0.3), DialogueState())
    assert {decision.action for decision in decisions} >= set(REQUESTS)
    for decision, count in decisions.items():
        assert count / 2000 == pytest.approx(decision.propensity, abs=0.03)


def test_exploration_never_skips_the_confirmation_of_a_guess():
    state = track_frames(build_user_frame(confidence=0.3, **TRIP))
    decisions = count_actions(replace(LEARNED, exploration=0.5), state, times=50)
    assert Action.SEARCH not in {decision.action for decision in decisions}


def test_a_preference_changes_only_its_own_choice():
    policy = replace(LEARNED, preferences=(Preference(tuple(REQUESTS), Action.REQUEST_DATE),))
    assert choose_action(policy, DialogueState()) is Action.REQUEST_DATE
    assert choose_action(policy, track_frames(build_user_frame(origin="WAW"))) is Action.REQUEST_DESTINATION


def test_rules_confirm_one_low_confidence_slot_alone_and_two_with_the_trip():
    rules = RulePolicy(Thresholds(confirm_last=0.6, confirm_trip=0, uncertainty_weight=0))
    state = track_frames(
        build_user_frame(confidence=0.99, **TRIP), build_user_frame(Act.NO, confidence=0.5, destination="ROM")
    )
    assert choose_action(rules, state) is Action.CONFIRM_DESTINATION
    assert (
        choose_action(rules, track_frames(build_user_frame(Act.NO, confidence=0.5, origin="KRK"), state=state))
        is Action.CONFIRM_TRIP
    )


def test_a_person_is_offered_only_where_there_is_staff():
    rules, state = (
        RulePolicy(Thresholds(escalation_no_match_count=2)),
        track_frames(build_user_frame(Act.OUT_OF_SCOPE), build_user_frame(Act.OUT_OF_SCOPE)),
    )
    assert choose_action(rules, state, has_staff=True) is Action.OFFER_PERSON
    assert choose_action(rules, state) is Action.REQUEST_OPEN


def test_the_third_consecutive_no_match_forces_escalation():
    state = track_frames(*[build_user_frame(Act.OUT_OF_SCOPE)] * 3)
    assert get_allowed_actions(state, has_staff=True) == (Action.OFFER_PERSON,)


def test_the_state_remembers_what_was_overwritten_and_what_the_user_has_seen():
    seen = apply_system_action(track_frames(build_user_frame(confidence=0.9, **TRIP)), Action.CONFIRM_TRIP)
    state = track_frames(build_user_frame(destination="ROM"), state=seen)
    assert (state.overwritten_slots, set(state.implicitly_confirmed_slots)) == (
        (Slot.DESTINATION,),
        set(TRIP) - {"destination"},
    )
    assert track_frames(build_user_frame(Act.NO, destination="MIL"), state=state).overwritten_slots == ()


def test_error_counts_accumulate_until_a_hold():
    state = track_frames(build_user_frame(confidence=0.9, **TRIP))
    assert (state.observation_count, state.cumulative_uncertainty, len(extract_features(state))) == (
        5,
        pytest.approx(0.5),
        FEATURE_COUNT,
    )
    assert (apply_hold_success(state).turn_count, apply_hold_success(state).cumulative_uncertainty) == (0, 0)


def test_rejecting_an_unknown_place_changes_nothing():
    state = track_frames(build_user_frame(**TRIP))
    assert track_frames(build_user_frame(Act.NO, rejected={"place": None}), state=state).trip == state.trip
