"""A training run's directory: a policy bundle, and beside it the Q-table and the learning curves."""

from pathlib import Path

from msgspec import Struct

from common.errors import InputError
from common.files import write_atomically
from common.versioning import VersionedFormat
from policies.selection.learned import LearnedPolicy
from policies.selection.network import SHIPPED_BUNDLE, read_bundle
from policies.selection.policy import Policy
from policies.selection.rules import RulePolicy
from training.policy.tabular import QTable, TabularPolicy

HISTORY_FILE = "history.json"

Curves = dict[str, list[tuple[int, float]]]  # For each agent, dialogues used and mean reward.


class History(Struct, frozen=True):
    curves: Curves
    table: QTable


POLICY_HISTORY_FORMAT = VersionedFormat("the policy training history", History, version_key="format")


def save_history(run_directory: Path, history: History) -> None:
    write_atomically(run_directory / HISTORY_FILE, POLICY_HISTORY_FORMAT.encode(history))


def load_history(run_directory: Path) -> History | None:
    """None for a bare bundle."""
    file = run_directory / HISTORY_FILE
    try:
        return POLICY_HISTORY_FORMAT.decode(file.read_bytes()) if file.exists() else None
    except ValueError as error:
        raise InputError(f"{file} is corrupt ({error}): run `leleka train policy` again") from None


def load_agents(run_directory: Path | None) -> dict[str, Policy]:
    network, manifest = read_bundle(run_directory)
    agents: dict[str, Policy] = {"learned": LearnedPolicy(network), "rules": RulePolicy(manifest.rules)}
    if history := load_history(run_directory or SHIPPED_BUNDLE):
        agents["tabular"] = TabularPolicy(history.table)
    return agents
