from functools import partial
from random import Random
from statistics import fmean

import pytest
from gold_frames import build_gold_frame
from msgspec.structs import replace
from user_frames import build_user_frame

from nlu_engine.frame import Act
from nlu_engine.recognizer import Recognizer
from policies.actions import ADAPTIVE_ACTIONS, Action
from policies.selection.learned import LearnedPolicy
from policies.selection.policy import Decision
from policies.selection.rules import RulePolicy
from training.policy.conversation import Conversation
from training.policy.episode_tree import EpisodeTree
from training.policy.error_model import SemanticErrorModel
from training.policy.population import Extension, UserPopulation
from training.policy.reward import OUTCOME_REWARDS, EpisodeOutcome
from training.policy.scores import compute_wilson_interval, run_held_out_episodes, score_conversations
from training.policy.text_error_model import TextErrorModel
from training.policy.user import SimulatedUser


class Trusting:
    def select_action(self, state, allowed, rng):
        return Decision(allowed[0])


def test_a_user_with_a_large_turn_budget_and_no_errors_always_succeeds():
    for seed in range(150):
        conversation = Conversation(UserPopulation(turn_budget=(40, 40)), SemanticErrorModel(0), seed)
        conversation.run_policy(RulePolicy())
        trip, goal = conversation.state.trip, conversation.user.goal
        assert conversation.outcome is EpisodeOutcome.SUCCESS
        assert (trip.origin, trip.date, trip.passengers) == (goal.origin, goal.date, goal.passengers)
        assert conversation.reward == OUTCOME_REWARDS[EpisodeOutcome.SUCCESS] - conversation.turn_count


def test_an_extended_user_books_the_right_trip_whatever_the_policy_picks():
    acts, actions, rng = set(), set(), Random(0)
    population = UserPopulation(
        turn_budget=(99, 99), goal_change_rate=0.5, extension=Extension(undo_rate=0.5, price_objection_rate=0.5)
    )
    for seed in range(120):
        conversation = Conversation(population, SemanticErrorModel(0), seed, has_staff=True)
        while conversation.outcome is None:
            actions.add(action := rng.choice(conversation.allowed))
            acts.add(conversation.state.act)
            conversation.apply_action(action)
        assert conversation.outcome is not EpisodeOutcome.WRONG_HOLD
        assert conversation.user.turn_budget > 50
    assert actions >= set(ADAPTIVE_ACTIONS) and acts >= {Act.UNDO, Act.PAUSE, Act.REMARK}


def test_an_episode_tree_gives_each_policy_the_result_of_its_own_conversation():
    for seed in range(15):
        create_conversation = partial(Conversation, UserPopulation(), SemanticErrorModel(0.3), seed)
        tree = EpisodeTree(create_conversation)
        for policy in (RulePolicy(), Trusting(), RulePolicy()):
            conversation = create_conversation()
            conversation.run_policy(policy)
            assert tree.run_policy(policy).reward == conversation.reward


def test_a_user_with_a_small_turn_budget_abandons():
    conversation = Conversation(
        UserPopulation(turn_budget=(2, 2), opening_slot_rate=(0, 0)), SemanticErrorModel(0), seed=0
    )
    conversation.run_policy(RulePolicy())
    assert (conversation.outcome, conversation.turn_count, conversation.reward) == (EpisodeOutcome.ABANDONED, 2, -12)


def test_the_error_model_corrupts_values_at_its_rate_with_lower_confidence():
    intended_frame, rng = build_user_frame(origin="WAW"), Random(0)
    observed = [SemanticErrorModel(0.3).corrupt_frame(intended_frame, rng).mentions for _ in range(3000)]
    kept = [mention for mentions in observed for mention in mentions]
    right = [m.confidence for m in kept if (m.slot, m.value) == ("origin", intended_frame.mentions[0].value)]
    assert len(right) / len(observed) == pytest.approx(0.7, abs=0.03)
    assert len(kept) < len(observed) and fmean(m.confidence for m in kept) < fmean(right)


@pytest.fixture
def answered_states(monkeypatch):
    """Each state that a simulated user has replied to."""
    states, build_reply = [], SimulatedUser.build_reply
    monkeypatch.setattr(
        SimulatedUser,
        "build_reply",
        lambda user, state, buttons: states.append(state) or build_reply(user, state, buttons),
    )
    return states


def test_no_policy_can_hold_without_a_yes_or_ask_one_thing_three_times(answered_states):
    rng = Random(0)
    for seed in range(200):
        conversation = Conversation(UserPopulation(), SemanticErrorModel(0.4), seed, has_staff=True)
        while conversation.outcome is None:
            state = conversation.state
            assert (
                state.repeat_count < 2
                or state.last_action is Action.WAIT
                or state.last_action not in conversation.allowed
            )
            conversation.apply_action(rng.choice(conversation.allowed))
        if conversation.outcome in (EpisodeOutcome.SUCCESS, EpisodeOutcome.WRONG_HOLD):
            assert (answered_states[-1].pending_action, conversation.state.act) == (Action.CONFIRM_HOLD, Act.YES)


def test_the_shipped_policy_holds_fewer_wrong_trips_than_one_that_never_confirms():
    learned, trusting = (
        score_conversations("", 0.3, results)
        for results in run_held_out_episodes([LearnedPolicy.from_bundle(), Trusting()], SemanticErrorModel(0.3), 500)
    )
    assert learned.wrong_holds < 0.8 * trusting.wrong_holds and learned.reward > trusting.reward


def test_most_users_succeed_in_text_mode():
    (played,) = run_held_out_episodes(
        [LearnedPolicy.from_bundle()], TextErrorModel(Recognizer.from_bundle(device="cpu")), 40
    )
    assert score_conversations("", None, played).success >= 0.9


def test_a_route_question_from_a_corrupted_frame_is_answered():
    class RouteQuestionErrorModel:
        def corrupt_frame(self, intended_frame, rng, context):
            frame = build_gold_frame("з [Варшави](fromloc.city_name) до [Рима](toloc.city_name)", "inform")
            return replace(frame, intent="flight_time")

    conversation = Conversation(UserPopulation(), RouteQuestionErrorModel(), seed=0)
    conversation.run_policy(LearnedPolicy.from_bundle())
    assert conversation.outcome is not None


def test_a_side_question_from_a_corrupted_frame_is_answered():
    class SideQuestionErrorModel:
        def corrupt_frame(self, intended_frame, rng, context):
            return build_gold_frame("чи потрібна віза", "question")

    conversation = Conversation(UserPopulation(), SideQuestionErrorModel(), seed=0)
    conversation.run_policy(RulePolicy())
    assert conversation.outcome is EpisodeOutcome.ABANDONED


def test_the_wilson_interval():
    assert compute_wilson_interval(0.81, 263) == pytest.approx((0.758, 0.853), abs=0.001)
