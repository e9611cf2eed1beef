"""Decision logs of one choice, whose hold rate is higher after the action `liked`."""

from random import Random

from bot.store.base import Commit
from policies.actions import REQUESTS, Action
from policies.selection.episodes import EpisodeReader
from policies.selection.features import FEATURES_VERSION, extract_features
from policies.selection.learned import LearnedPolicy
from policies.selection.records import (
    LOG_FORMAT_VERSION,
    DecisionRecord,
    Ending,
    EndRecord,
    Progress,
    Stage,
    encode_record,
)
from policies.state.dialogue import DialogueState

POLICY = LearnedPolicy.from_bundle(exploration=0.3)
LOGGED_AT = 1_000_000
LATER = LOGGED_AT + 86_400
FIRST_FEATURES = tuple(map(float, extract_features(DialogueState())))
LIKED_HOLD_RATE, OTHER_HOLD_RATE = 0.9, 0.4


def log_lines(dialogues, liked=Action.REQUEST_DATE, seed=0, policy=POLICY):
    rng, state, allowed = Random(seed), DialogueState(), tuple(REQUESTS)
    for number in range(dialogues):
        decision = policy.select_action(state, allowed, rng)
        head = (LOG_FORMAT_VERSION, f"{seed:x}-{number:x}", LOGGED_AT)
        seen = (policy.version, FEATURES_VERSION, FIRST_FEATURES, allowed)
        progress = Progress(Stage.ASKING, 5, 0, 0)
        yield encode_record(
            DecisionRecord(*head, *seen, decision.action, decision.propensity, progress, policy.rollout)
        )
        if rng.random() < (LIKED_HOLD_RATE if decision.action is liked else OTHER_HOLD_RATE):
            yield encode_record(EndRecord(*head, Ending.HELD, Progress(Stage.HELD, 5, 0, 1)))


def write_log(file, dialogues, **options):
    file.write_bytes(b"\n".join(log_lines(dialogues, **options)) + b"\n")
    return file


def read_log_lines(lines, network_names=(POLICY.network.name,)):
    reader = EpisodeReader(network_names)
    for line in lines:
        reader.add_line(line)
    return reader


async def append_log(store, lines):
    await store.commit_lease(await store.acquire_lease("terminal:simulated", 30), Commit(log=list(lines)))
