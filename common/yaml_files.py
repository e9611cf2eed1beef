"""Reading a YAML file that a person may have edited."""

import re
from collections.abc import Callable
from importlib.resources.abc import Traversable
from typing import Any

import msgspec
import yaml

from common.errors import InputError

MAX_BYTES = 1_000_000
MAX_EXPANDED_SIZE = 2 * MAX_BYTES  # Nodes and characters, with each alias counted as the node that it refers to.

# Hints for the syntax errors that YAML's own messages do not explain, by a pattern of the invalid line.
SYNTAX_HINTS = {
    r"^ *\t": "indent with spaces, not tabs",
    "^[^:]*:?\u00a0": "there is a no-break space here or on the line above, so type the spaces again",
    "^```": "remove the lines of backticks",
    r": [^\"'].*:( |$)": "put quotes around text that has a colon",
}


class _Loader(yaml.CSafeLoader):
    """Leaves scalars as text, for the target type to interpret: YAML itself reads Norway's NO as false."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(problem="a key must be plain text", problem_mark=key.start_mark)
            if (name := key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"`{name}` is given twice", problem_mark=key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)


def read_yaml[T](path: Traversable, type: type[T], dec_hook: Callable[[type, Any], Any] | None = None) -> T:
    """An empty file is an empty mapping. `dec_hook` gets text, and refuses it by raising ValueError."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes")
        _check_aliases(content)
        data = yaml.load(content, _Loader)
        return msgspec.convert({} if data is None else data, type, strict=False, dec_hook=dec_hook)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except yaml.reader.ReaderError as error:
        raise InputError(f"{path}: not UTF-8 text ({error.reason}); save it as UTF-8") from error
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: {error.problem}{_find_syntax_hint(content, error)}") from error
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {str(error).replace('`$.', '`')}") from error


def _check_aliases(content: bytes) -> None:
    """Refuse aliases that form a cycle, or that expand the document beyond `MAX_EXPANDED_SIZE`."""
    size = 0
    anchor_sizes: dict[str | None, int] = {}
    open_collections: list[tuple[str | None, int]] = []  # The anchor, and `size` at the start.
    for event in yaml.parse(content, _Loader):
        if isinstance(event, yaml.AliasEvent):
            size += anchor_sizes.get(event.anchor, 0)
        elif isinstance(event, yaml.ScalarEvent):
            anchor_sizes[event.anchor] = len(event.value) + 1
            size += len(event.value) + 1
        elif isinstance(event, yaml.CollectionStartEvent):
            anchor_sizes[event.anchor] = MAX_EXPANDED_SIZE  # Until it ends, an alias to it is a cycle.
            open_collections.append((event.anchor, size))
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start_size = open_collections.pop()
            anchor_sizes[anchor] = size - start_size
        if size > MAX_EXPANDED_SIZE:
            raise yaml.MarkedYAMLError(problem=f"aliases expand too far, beyond {MAX_EXPANDED_SIZE:,} characters")


def _find_syntax_hint(content: bytes, error: yaml.MarkedYAMLError) -> str:
    """The parser may report the line after the invalid one, so both are searched."""
    line_index = error.problem_mark.line if error.problem_mark else 0
    lines = content.decode("utf-8-sig", errors="replace").splitlines()[max(line_index - 1, 0) : line_index + 1]
    hints = (hint for line in lines[::-1] for pattern, hint in SYNTAX_HINTS.items() if re.search(pattern, line[:500]))
    return next((f"; {hint}" for hint in hints), "")
