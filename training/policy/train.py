"""Training the three agents on the same reward and the same number of dialogues."""

import time
from dataclasses import asdict
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from bot.runtime.garbage_collection import tune_garbage_collector
from policies.selection.network import write_bundle
from policies.selection.policy import Policy
from training.policy.dqn import DqnConfig, train_dqn
from training.policy.rollouts import EvaluationCallback, compute_mean_reward, create_training_episodes
from training.policy.run import Curves, History, save_history
from training.policy.tabular import TableLearner, TabularPolicy
from training.policy.tuning import tune_rules

FIRST_CURVE_SEED = 2**33  # Apart from both training's seeds and evaluation's.
EPISODES_PER_CURVE_EPISODE = 100


def train_agents(run_directory: Path, episodes: int, seed: int) -> float:
    """Write the run, and return the CPU seconds that it took."""
    run_directory.mkdir(parents=True, exist_ok=True)
    tune_garbage_collector()
    started, training_config = time.process_time(), DqnConfig()
    curve_seeds = range(FIRST_CURVE_SEED, FIRST_CURVE_SEED + max(1, episodes // EPISODES_PER_CURVE_EPISODE))
    curve_episodes, table_learner = create_training_episodes(curve_seeds), TableLearner()
    curves: Curves = {}

    with Progress(console=Console(stderr=True)) as progress:

        def create_callback(name: str) -> EvaluationCallback:
            task = progress.add_task(name, total=episodes)

            def on_progress(episode_count: int, policy: Policy) -> None:
                reward = compute_mean_reward(policy, curve_episodes)
                curves.setdefault(name, []).append((episode_count, reward))
                progress.update(task, completed=episode_count)
                progress.console.print(
                    f"{name}: reward {reward:.2f} after {episode_count:,} dialogues", highlight=False
                )

            return on_progress

        report_network, report_table = create_callback("learned"), create_callback("tabular")

        def report_learners(episode_count: int, policy: Policy) -> None:
            report_network(episode_count, policy)
            report_table(episode_count, TabularPolicy(table_learner.export_table()))

        network = train_dqn(episodes, seed, report_learners, training_config, table_learner.add_episode)
        thresholds = tune_rules(episodes, seed, create_callback("rules"))

    seconds = time.process_time() - started
    provenance = {"episodes": episodes, "seed": seed, "recipe": asdict(training_config), "cpu_seconds": round(seconds)}
    write_bundle(run_directory, network, thresholds, provenance)
    save_history(run_directory, History(curves, table_learner.export_table()))
    return seconds
