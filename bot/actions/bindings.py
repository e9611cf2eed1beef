"""The operator's `actions.yaml`: which of their own actions answers which intent or command."""

import importlib
import inspect
import re
import sys
from pathlib import Path

from msgspec import Struct
from rasa_sdk import Action

from common.errors import InputError
from common.yaml_files import read_yaml
from nlu_engine.labels import Labels

FILE_NAME = "actions.yaml"
COMMAND_NAME = re.compile(r"[a-z0-9_]{1,32}")


class Command(Struct, frozen=True, forbid_unknown_fields=True):
    action: str
    description: str


class Bindings(Struct, frozen=True, forbid_unknown_fields=True):
    module: str | None = None  # Its actions run in this process.
    url: str | None = None  # An action server, for every bound action that `module` lacks.
    remote: tuple[str, ...] = ()  # Built-in actions that run on that server too.
    intents: dict[str, str] = {}
    commands: dict[str, Command] = {}


def load_bindings(home: Path, labels: Labels) -> tuple[Bindings, list[Action]]:
    path = home / FILE_NAME
    if not path.exists():
        return Bindings(), []
    bindings = read_yaml(path, Bindings)
    actions = _import_actions(bindings.module, path) if bindings.module else []
    intents = {*labels.intents, *labels.acts}  # A message with no intent is routed by its act.
    if unknown := bindings.intents.keys() - intents:
        raise InputError(f"{path}: the model has no intent `{min(unknown)}`; it has {', '.join(sorted(intents))}")
    for name in bindings.commands:
        if not COMMAND_NAME.fullmatch(name):
            raise InputError(f"{path}: the command `{name}` may only have lowercase Latin letters, digits and _")
    action_names = {
        *bindings.intents.values(),
        *(command.action for command in bindings.commands.values()),
        *bindings.remote,
    }
    if bindings.url is None and (undefined := action_names - {action.name() for action in actions}):
        raise InputError(f"{path}: no `url` is set, and `module` does not define {', '.join(sorted(undefined))}")
    return bindings, actions


def _import_actions(name: str, path: Path) -> list[Action]:
    # The SDK's own `register_package` would take every action ever imported, and exits the process on an error.
    sys.path.append(str(path.parent))
    try:
        module = importlib.import_module(name)
    except Exception as error:
        raise InputError(f"{path}: importing `{name}` failed: {error!r}") from error
    classes = [cls for _, cls in inspect.getmembers(module, inspect.isclass) if cls.__module__.startswith(name)]
    return [cls() for cls in classes if issubclass(cls, Action) and not inspect.isabstract(cls)]
