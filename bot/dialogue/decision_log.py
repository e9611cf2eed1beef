"""The log records of a turn, for retraining. An episode is one attempt at one trip."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from math import prod
from random import Random

from bot.dialogue.session import Episode, SessionState
from policies.actions import Action
from policies.commands import Command, LogDecision, LogEpisodeEnd, LogRating
from policies.selection.features import FEATURES_VERSION, extract_features
from policies.selection.learned import LearnedPolicy
from policies.selection.policy import Policy
from policies.selection.records import (
    LOG_FORMAT_VERSION,
    DecisionRecord,
    Ending,
    EndRecord,
    PaymentRecord,
    Progress,
    RatingRecord,
    Record,
    Stage,
)
from policies.state.dialogue import DialogueState
from policies.state.trip import ESSENTIAL_SLOTS

OFFER_ACTIONS = (Action.SHOW_OFFERS, Action.RECOMMEND_OFFER)
FEATURE_SCALE = 10_000  # Four decimals. `round(value, 4)` goes through a string, and takes several times as long.


def build_log_records(
    commands: Iterable[Command], session: SessionState, policy: Policy, now: datetime, rng: Random
) -> Iterator[Record]:
    """Yield the record of each logging command and of each new payment, and advance the episode in `session`."""
    timestamp = int(now.timestamp())
    for command in commands:
        episode = session.episode
        match command:
            case LogDecision(state, allowed, decision) if episode or decision.action is not Action.WAIT:
                episode = episode or Episode(f"{rng.getrandbits(64):016x}")
                session.episode = Episode(episode.id, _advance_stage(episode.stage, state, decision.action))
                features = extract_features(state) if len(allowed) > 1 else ()
                yield DecisionRecord(
                    format=LOG_FORMAT_VERSION,
                    episode=episode.id,
                    at=timestamp,
                    policy=policy.version,
                    features_version=FEATURES_VERSION,
                    features=tuple([round(value * FEATURE_SCALE) / FEATURE_SCALE for value in features]),
                    allowed=tuple(allowed),
                    action=decision.action,
                    propensity=decision.propensity,
                    progress=_get_progress(session.episode.stage, state),
                    rollout=policy.rollout if isinstance(policy, LearnedPolicy) else 0,
                )
            case LogEpisodeEnd(ending, state, booking_code) if episode:
                stage = Stage.HELD if ending is Ending.HELD else episode.stage
                yield EndRecord(LOG_FORMAT_VERSION, episode.id, timestamp, ending, _get_progress(stage, state))
                session.episode = None
                if booking_code:
                    session.unrated_episode = episode.id
                    session.unpaid_episodes[booking_code] = episode.id
            case LogRating(is_positive) if session.unrated_episode:  # One rating counts for each hold.
                yield RatingRecord(LOG_FORMAT_VERSION, session.unrated_episode, timestamp, is_positive)
                session.unrated_episode = None
    for code, episode_id in list(session.unpaid_episodes.items()):
        booking = session.dialogue.bookings.get(code)
        if booking and booking.is_paid:
            yield PaymentRecord(LOG_FORMAT_VERSION, episode_id, timestamp)
        if not booking or booking.is_paid:
            del session.unpaid_episodes[code]


def _advance_stage(stage: Stage, state: DialogueState, action: Action) -> Stage:
    if state.selected_offer:
        return Stage.CHOSE
    return Stage.SAW_OFFERS if stage is Stage.ASKING and action in OFFER_ACTIONS else stage


def _get_progress(stage: Stage, state: DialogueState) -> Progress:
    uncertainty = 1 - prod([state.confidence.get(slot, 1.0) for slot in ESSENTIAL_SLOTS])
    uncertainty = round(uncertainty * FEATURE_SCALE) / FEATURE_SCALE
    return Progress(stage, state.turn_count, state.correction_count, state.search_count, uncertainty)
