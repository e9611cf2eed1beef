"""Simulated users with a planted behaviour type to the real bot, and retraining learns from its log alone.

    python benchmarks/policy_retraining.py

It prints how often a rollout starts, how much of each behaviour's cost is recovered, and the time for a long log.
"""

import asyncio
import resource
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import cache
from itertools import count, cycle, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from typer import Option

from bot.assistant import Assistant
from bot.dialogue.session import decode_session
from bot.messages import Text
from bot.registry.policies import PolicyRegistry
from bot.registry.policy_reloader import PolicyReloader
from bot.registry.rollout import check_rollout
from bot.runtime.direct import DirectChannel
from bot.settings import Settings
from bot.store import Store, open_store
from nlu_engine.frame import Slot
from policies.actions import CONFIRMATION_ACTIONS, Action
from policies.commands import LogDecision
from policies.selection.episodes import EpisodeReader
from policies.selection.learned import LearnedPolicy
from policies.selection.weight_update import WeightUpdate
from policies.state.dialogue import DialogueState
from training.policy.conversation import get_demo_search_service
from training.policy.goals import NOW
from training.policy.improvement import Improvement, estimate_improvement
from training.policy.population import HELD_OUT_POPULATION
from training.policy.reward import CORRECTION_REWARD, OUTCOME_REWARDS, TURN_REWARD, WASTED_SEARCH_REWARD, EpisodeOutcome
from training.policy.scores import FIRST_SEED
from training.policy.text_error_model import generate_text
from training.policy.user import SimulatedUser, Utterance

POPULATION = replace(HELD_OUT_POPULATION, button_rate=(0, 0))
TRAINED = LearnedPolicy.from_bundle()
LATER = NOW.timestamp() + 86_400
ROLLOUT_CHECK_INTERVAL = 20
MAX_ROLLOUT_CHAT_COUNT = 600

type Behaviour = Callable[[DialogueState], float]  # The probability of leaving after the bot's reply.


def leave_at_first_question(state: DialogueState) -> float:
    return 0.5 * (state.turn_count == 1 and state.last_action is Action.REQUEST_ORIGIN)


def leave_at_confirmation(state: DialogueState) -> float:
    return 0.7 * (state.pending_action in CONFIRMATION_ACTIONS)


def leave_depending_on_state(state: DialogueState) -> float:
    """Users expect the date between the origin and the destination, so asking for it first everywhere fails too."""
    missing = state.missing_slots
    is_date_late = state.last_action is Action.REQUEST_DESTINATION and Slot.DATE in missing
    is_date_early = state.last_action is Action.REQUEST_DATE and Slot.ORIGIN in missing
    return 0.6 * (is_date_late or is_date_early)


def leave_never(state: DialogueState) -> float:
    return 0.0


def leave_at_any_first_reply(state: DialogueState) -> float:
    """Costs as much as `leave_at_first_question`, but no action helps."""
    return 0.5 * (state.turn_count == 1 and Slot.ORIGIN in state.missing_slots)


PLANTED_BEHAVIOURS = (leave_at_first_question, leave_at_confirmation, leave_depending_on_state)
CONTROL_BEHAVIOURS = (leave_never, leave_at_any_first_reply)


@dataclass(frozen=True)
class Turn:
    state: DialogueState
    decisions: Sequence[LogDecision]
    log: list[bytes]
    reward: float  # The true one, which the log does not show. The last turn's includes the outcome.
    leaving_reward: float  # Instead of `reward`, if the user leaves here.
    draw: float  # The user leaves if this is below the behaviour's probability.


type Dialogue = list[Turn]


class Deployment:
    """The bot on an empty store."""

    def __init__(self, store: Store, policy: LearnedPolicy, seed: int) -> None:
        self.registry = PolicyRegistry(store, policy)
        assistant = load_assistant()
        assistant.services.policy = PolicyReloader(policy, clock=count().__next__)  # Polls before every turn.
        assistant.services.rng.seed(seed)
        assistant.attach_store(store)
        self._channel = DirectChannel(store, assistant, lambda: NOW)

    async def simulate_user(self, seed: int, behaviour: Behaviour = leave_never) -> Dialogue:
        rng, behaviour_rng = Random(seed), Random(f"behaviour {seed}")
        user = SimulatedUser(POPULATION, get_demo_search_service().rates, rng)
        utterance, dialogue = user.build_opening(), []
        while isinstance(utterance, Utterance):
            results = await self._channel.send_event(str(seed), Text(generate_text(utterance.frame, rng)))
            state, summary = decode_session(results[-1].state, NOW).dialogue, results[0].summary
            is_wrong = bool(user.find_incorrect_slots(state.trip))
            cost = TURN_REWARD + CORRECTION_REWARD * utterance.is_correction
            cost += WASTED_SEARCH_REWARD * (is_wrong and Action.SEARCH in summary["actions"])
            if state.last_action is Action.HOLD:
                utterance = EpisodeOutcome.WRONG_HOLD if is_wrong else EpisodeOutcome.SUCCESS
            else:
                utterance = user.build_reply(state)
            reward = cost + (0 if isinstance(utterance, Utterance) else OUTCOME_REWARDS[utterance])
            log = [line for result in results for line in result.log]
            leaving_reward, draw = cost + OUTCOME_REWARDS[EpisodeOutcome.ABANDONED], behaviour_rng.random()
            dialogue.append(Turn(state, summary["trace"].decisions, log, reward, leaving_reward, draw))
            if draw < behaviour(state):
                break
        return dialogue


@cache
def load_assistant() -> Assistant:
    with TemporaryDirectory() as home:
        return Assistant.from_settings(create_settings(home))


def create_settings(home: str) -> Settings:
    return Settings(_env_file=None, home=home, device="cpu", policy="learned", REDIS_URL=None, DUFFEL_ACCESS_TOKEN=None)


@asynccontextmanager
async def open_deployment(policy: LearnedPolicy, seed: int = 0) -> AsyncIterator[Deployment]:
    with TemporaryDirectory() as home:
        async with open_store(create_settings(home)) as store:
            yield Deployment(store, policy, seed)


async def simulate_users(policy: LearnedPolicy, seeds: Sequence[int]) -> list[Dialogue]:
    async with open_deployment(policy, sum(seeds)) as deployment:
        return [await deployment.simulate_user(seed) for seed in seeds]


def iterate_log_lines(dialogues: Iterable[Dialogue], behaviour: Behaviour) -> Iterator[bytes]:
    """A behaviour only ends dialogues, so its log is each dialogue's log up to the turn where the user leaves."""
    for dialogue in dialogues:
        for turn in dialogue:
            yield from turn.log
            if turn.draw < behaviour(turn.state):
                break


def compute_mean_reward(dialogues: Sequence[Dialogue], behaviour: Behaviour) -> float:
    """The expectation over the users' decisions to leave."""
    total = 0.0
    for dialogue in dialogues:
        staying_probability = 1.0
        for turn in dialogue:
            probability = behaviour(turn.state)
            total += staying_probability * (probability * turn.leaving_reward + (1 - probability) * turn.reward)
            staying_probability *= 1 - probability
    return total / len(dialogues)


def improve_policy(dialogues: Iterable[Dialogue], behaviour: Behaviour) -> Improvement:
    reader = EpisodeReader([TRAINED.network.name])
    for line in iterate_log_lines(dialogues, behaviour):
        reader.add_line(line)
    return estimate_improvement(TRAINED, reader.list_finished_episodes(LATER), reader.features)


async def replay_users(policy: LearnedPolicy, known_dialogues: dict[int, list[Dialogue]]) -> list[Dialogue]:
    """Return each user's dialogue with `policy`. One in which it would decide everything alike is not run again."""

    def is_followed(dialogue: Dialogue) -> bool:
        decisions = (logged for turn in dialogue for logged in turn.decisions)
        return all(policy.select_action(each.state, each.allowed, Random(0)) == each.decision for each in decisions)

    dialogues = []
    async with open_deployment(policy) as deployment:
        for seed, known in known_dialogues.items():
            if not (dialogue := next(filter(is_followed, known), None)):
                known.append(dialogue := await deployment.simulate_user(seed))
            dialogues.append(dialogue)
    return dialogues


async def run_rollout(policy: LearnedPolicy, update: WeightUpdate, behaviour: Behaviour, seeds: Iterable[int]) -> str:
    async with open_deployment(policy) as deployment:
        await deployment.registry.update_promotions(lambda current: current.start_rollout(update, 0.5, LATER))
        for chat_count, seed in enumerate(seeds, 1):
            await deployment.simulate_user(seed, behaviour)
            if chat_count % ROLLOUT_CHECK_INTERVAL == 0:
                promotions = await check_rollout(deployment.registry, LATER)
                if not promotions.running_rollout:
                    return f"{promotions.last_rollout.outcome} after {chat_count} chats"
    return f"still running after {chat_count} chats"


def measure_long_log(dialogues: Sequence[Dialogue], chat_count: int) -> None:
    """The dialogues repeat under new ids. That makes every random pattern significant, which is the slow case."""
    with TemporaryDirectory() as home:
        with (log := Path(home, "log.jsonl")).open("wb") as file:
            for index, dialogue in enumerate(islice(cycle(dialogues), chat_count)):
                for line in iterate_log_lines([dialogue], leave_at_first_question):
                    file.write(line.replace(b'"episode":"', b'"episode":"%x' % index) + b"\n")
        command = [sys.executable, "-m", "leleka", "retrain", log]
        subprocess.run(command, cwd=home, env={"LELEKA_HOME": home, "OMP_NUM_THREADS": "1"}, check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{chat_count} chats: {usage.ru_utime + usage.ru_stime:.0f} CPU-seconds, {usage.ru_maxrss // 1024} MB.")


async def run_benchmark(
    chats: int, runs: int, draws: int, fresh: int, long_log: int, exploration: float, seed: int
) -> None:
    seeds, policy, rng = count(FIRST_SEED * (3 + seed)), replace(TRAINED, exploration=exploration), Random(seed)
    logs = [await simulate_users(policy, list(islice(seeds, chats))) for _ in range(runs)]
    pool = [dialogue for log in logs for dialogue in log]
    for behaviour in (*CONTROL_BEHAVIOURS, *PLANTED_BEHAVIOURS):
        samples = [*logs, *(rng.sample(pool, chats) for _ in range(draws - runs))]
        rollout_count = sum(improve_policy(sample, behaviour).is_significant for sample in samples)
        print(f"{behaviour.__name__}: a rollout starts in {rollout_count} of {len(samples)} logs.", flush=True)

    known_dialogues = {seed: [] for seed in islice(seeds, fresh)}
    baseline = await replay_users(TRAINED, known_dialogues)
    for behaviour in PLANTED_BEHAVIOURS:
        before = compute_mean_reward(baseline, behaviour)
        cost, shares = compute_mean_reward(baseline, leave_never) - before, []
        updates = [each.update for log in logs if (each := improve_policy(log, behaviour)).is_significant]
        for update in updates:
            after = await replay_users(replace(TRAINED, update=update), known_dialogues)
            shares.append((compute_mean_reward(after, behaviour) - before) / cost)
        print(
            f"{behaviour.__name__} costs {cost:.2f}. Recovered: {sum(shares) / runs:.0%} over {runs} runs, of which "
            f"{runs - len(shares)} refused. The others: {', '.join(f'{share:.0%}' for share in shares)}.",
            flush=True,
        )
        if updates:
            outcome = await run_rollout(policy, updates[0], behaviour, islice(seeds, MAX_ROLLOUT_CHAT_COUNT))
            print(f"  The first rollout: {outcome}.", flush=True)
    print(f"{time.process_time():.0f} CPU-seconds.", flush=True)
    if long_log:
        measure_long_log(pool, long_log)


def main(
    chats: Annotated[int, Option(help="In each log.")] = 300,
    runs: Annotated[int, Option(help="Independent logs.")] = 10,
    draws: Annotated[int, Option(help="Logs to count rollouts in. Beyond --runs they resample its chats.")] = 100,
    fresh: Annotated[int, Option(help="Users who score each policy.")] = 300,
    long_log: Annotated[int, Option(help="Chats to time `leleka retrain` on.")] = 100_000,
    exploration: float = Settings.model_fields["exploration"].default,
    seed: int = 2,
) -> None:
    asyncio.run(run_benchmark(chats, runs, draws, fresh, long_log, exploration, seed))


if __name__ == "__main__":
    typer.run(main)
