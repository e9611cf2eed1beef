"""The agents over three training seeds on held-out users, and an ablation. Prints the tables of docs/policy.md.

    python benchmarks/policy_comparison.py [DIRECTORY] [--jobs N] [--seeds N] [--episodes N]

The runs that `DIRECTORY` lacks are trained first, as `leleka train policy --out DIRECTORY/SEED --seed SEED` would.
"""

import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Annotated

import typer

from bot.runtime.garbage_collection import tune_garbage_collector
from leleka.policy import DEFAULT_EPISODE_COUNT
from nlu_engine.recognizer import Recognizer
from policies.actions import ADAPTIVE_ACTIONS, REQUESTS, Action
from policies.selection.policy import Decision, Policy
from policies.state.dialogue import DialogueState
from training.policy.conversation import Conversation
from training.policy.episode_tree import EpisodeResult
from training.policy.error_model import SemanticErrorModel
from training.policy.population import EXTENDED_HELD_OUT_POPULATION, HELD_OUT_POPULATION
from training.policy.run import HISTORY_FILE, load_agents
from training.policy.scores import FIRST_SEED, compute_mean_interval, run_held_out_episodes, score_conversations
from training.policy.text_error_model import TextErrorModel
from training.policy.train import train_agents

# The error rate, with None for text mode, and the population.
CONDITIONS = {
    "30%": (0.3, HELD_OUT_POPULATION),
    "0%": (0.0, HELD_OUT_POPULATION),
    "15%": (0.15, HELD_OUT_POPULATION),
    "text": (None, HELD_OUT_POPULATION),
    "15%, extended users": (0.15, EXTENDED_HELD_OUT_POPULATION),
}
ABLATION_ERROR_RATE = 0.3


class FirstActionPolicy:
    version = "first"

    def select_action(self, state: DialogueState, allowed: Sequence[Action], rng: Random) -> Decision:
        return Decision(allowed[0])


class NonAdaptivePolicy:
    """`policy` without `ADAPTIVE_ACTIONS`."""

    version = "non-adaptive"

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def select_action(self, state: DialogueState, allowed: Sequence[Action], rng: Random) -> Decision:
        kept = [allowed[0], *(action for action in allowed[1:] if action not in ADAPTIVE_ACTIONS)]
        return self._policy.select_action(state, kept, rng)


class OpenQuestionPolicy:
    """`policy` with an open question for every request that allows one, in clean dialogues too."""

    version = "open"

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def select_action(self, state: DialogueState, allowed: Sequence[Action], rng: Random) -> Decision:
        decision = self._policy.select_action(state, allowed, rng)
        is_replaced = decision.action in REQUESTS and Action.REQUEST_OPEN in allowed
        return Decision(Action.REQUEST_OPEN) if is_replaced else decision


def main(
    directory: Annotated[Path, typer.Argument()] = Path("runs/policy-seeds"),
    episodes: int = 2000,
    seeds: int = 3,
    jobs: int = 1,
) -> None:
    runs = [directory / str(seed) for seed in range(seeds)]
    with ProcessPoolExecutor(jobs, initializer=tune_garbage_collector) as pool:
        missing = [(run, seed) for seed, run in enumerate(runs) if not (run / HISTORY_FILE).exists()]
        for training in [pool.submit(train_agents, run, DEFAULT_EPISODE_COUNT, seed) for run, seed in missing]:
            training.result()
        comparisons = pool.map(partial(compare_agents, runs, episodes), CONDITIONS)
        ablation = pool.submit(run_ablation, runs[0], episodes)
        print_header("Errors", "Agent", "Failures %, by seed", "Wrong holds %", "Turns", "Reward", "Minus rules (95%)")
        for rows in comparisons:
            print(*rows, sep="\n", flush=True)
        print_header("Belief", "Policy", "Failures %", "Wrong holds %", "Turns", "Reward", "Minus the first row (95%)")
        print(*ablation.result(), sep="\n")
    print(f"\nA learned decision takes {time_decision(load_agents(runs[0])['learned']) * 1e3:.3f} ms of CPU.")


def compare_agents(runs: Sequence[Path], episodes: int, condition: str) -> list[str]:
    error_rate, population = CONDITIONS[condition]
    error_model = (
        TextErrorModel(Recognizer.from_bundle(device="cpu")) if error_rate is None else SemanticErrorModel(error_rate)
    )
    names, agents = ("rules", "learned", "tabular"), list(map(load_agents, runs))
    results = run_held_out_episodes(
        [each[name] for name in names for each in agents], error_model, episodes, population
    )
    by_name = {name: results[index * len(runs) : (index + 1) * len(runs)] for index, name in enumerate(names)}
    return [format_row(condition, name, by_name[name], by_name["rules"]) for name in names]


def run_ablation(run: Path, episodes: int) -> list[str]:
    agents = load_agents(run)
    policies = {
        "learned": agents["learned"],
        "learned, no adaptive actions": NonAdaptivePolicy(agents["learned"]),
        "first allowed action": FirstActionPolicy(),
        "learned, open questions in clean dialogues too": OpenQuestionPolicy(agents["learned"]),
    }
    full = run_held_out_episodes(list(policies.values()), SemanticErrorModel(ABLATION_ERROR_RATE), episodes)
    top_only = run_held_out_episodes(
        list(policies.values())[:-1], SemanticErrorModel(ABLATION_ERROR_RATE, has_alternatives=False), episodes
    )
    return [
        format_row(belief, name, [each], full[:1])
        for belief, results in (("n-best", full), ("1-best", top_only))
        for name, each in zip(policies, results, strict=False)
    ]


def format_row(
    condition: str, name: str, results: Sequence[Sequence[EpisodeResult]], baseline: Sequence[Sequence[EpisodeResult]]
) -> str:
    """`results` and `baseline` have an item for each seed. The interval is paired by user."""
    scores = [score_conversations(name, None, each) for each in results]
    rewards, baseline_rewards = (
        [fmean(result.reward for result in by_seed) for by_seed in zip(*each, strict=True)]
        for each in (results, baseline)
    )
    low, high = compute_mean_interval([a - b for a, b in zip(rewards, baseline_rewards, strict=True)])
    cells = (
        condition,
        name,
        " / ".join(f"{100 * (1 - each.success):.1f}" for each in scores),
        f"{100 * fmean(each.wrong_holds for each in scores):.1f}",
        f"{fmean(each.turns for each in scores):.2f}",
        f"{fmean(rewards):.2f}",
        "" if results == baseline else f"{(low + high) / 2:+.2f} ± {(high - low) / 2:.2f}",
    )
    return "| " + " | ".join(cells) + " |"


def print_header(*columns: str) -> None:
    print("\n| " + " | ".join(columns) + " |\n" + "| --- " * len(columns) + "|", flush=True)


def time_decision(policy: Policy) -> float:
    opened = (Conversation(HELD_OUT_POPULATION, SemanticErrorModel(0.15), FIRST_SEED + each) for each in range(1000))
    choices, rng = [(each.state, each.allowed) for each in opened if each.outcome is None], Random(0)
    started = time.process_time()
    for state, allowed in choices:
        policy.select_action(state, allowed, rng)
    return (time.process_time() - started) / len(choices)


if __name__ == "__main__":
    typer.run(main)
