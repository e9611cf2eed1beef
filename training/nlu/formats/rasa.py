"""Rasa's NLU YAML, read as nodes because they know their lines. An entity with a role is the slot "entity|role"."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
import yaml

from common.errors import InputError
from training.nlu.example import Example
from training.nlu.formats.corpus import Corpus
from training.nlu.formats.lines import locate_errors, read_lines
from training.nlu.segments import TextSegment, join_segments

_ANNOTATION = re.compile(r"\[([^\[\]]+)\](\([^()]+\)|\{[^{}]*\}|\[\s*\{[^\[\]]*\])")
_UNCLOSED = re.compile(r"\][({]")
_KINDS = ("intent", "synonym", "lookup", "regex")


class _Entity(msgspec.Struct, frozen=True):
    entity: str
    value: str | int | float | None = None
    role: str | None = None
    group: str | int | None = None


def read_rasa(file: Path) -> Corpus:
    try:
        root = yaml.compose("\n".join(read_lines(file)), yaml.CSafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{file}:{line}: {error.problem}") from error
    except yaml.reader.ReaderError as error:
        raise InputError(f"{file}: {error.reason}") from error
    reader = _Reader(file)
    if root:
        reader.read_document(root)
    return reader.corpus


class _Reader:
    def __init__(self, file: Path) -> None:
        self.corpus = Corpus()
        self._file = file

    def read_document(self, root: yaml.Node) -> None:
        for name, section in self._read_fields(root).items():
            if name == "nlu" and section.value:
                if not isinstance(section, yaml.SequenceNode):
                    raise InputError(
                        f"{self._format_source(section)}: `nlu` must be a list, each item starting with `- `"
                    )
                for block in section.value:
                    self._read_block(block)
            elif name not in ("nlu", "version"):
                self._record_ignored(self._format_source(section), f"`{name}`")

    def _read_block(self, block: yaml.Node) -> None:
        fields = self._read_fields(block)
        kind = next((kind for kind in _KINDS if kind in fields), None)
        if not kind or "examples" not in fields:
            raise InputError(f"{self._format_source(block)}: expected `examples` and one of {', '.join(_KINDS)}")
        name, entries = self._read_text(fields.pop(kind)), self._read_entries(fields.pop("examples"))
        match kind:
            case "intent":
                for source, marked in entries:
                    with locate_errors(source):
                        self.corpus.train.append(self._parse_example(marked, name, source))
            case "synonym":
                self.corpus.synonyms.update((spelling.lower(), name) for _, spelling in entries)
            case "lookup":
                self.corpus.lookups.setdefault(name, []).extend(value for _, value in entries)
            case _:
                self._record_ignored(self._format_source(block), f"regex `{name}`")
        self._ignore_rest(fields)

    def _read_entries(self, examples: yaml.Node) -> Iterator[tuple[str, str]]:
        """Each example's source and text, from a `|` block of dashed lines or from a list."""
        if isinstance(examples, yaml.SequenceNode):
            for item in examples.value:
                fields = self._read_fields(item) if isinstance(item, yaml.MappingNode) else {}
                yield self._format_source(item), self._read_text(fields.pop("text", item))
                self._ignore_rest(fields)
        elif isinstance(examples, yaml.ScalarNode) and examples.style == "|":
            for below, line in enumerate(map(str.strip, examples.value.split("\n")), 1):
                if line.startswith("-") and line[1:].strip():
                    yield self._format_source(examples, below), line[1:].strip()
                elif line and not line.startswith("#"):
                    raise InputError(f"{self._format_source(examples, below)}: expected `- ` and an example")
        else:
            raise InputError(f"{self._format_source(examples)}: expected `examples: |` and then one `- example` a line")

    def _parse_example(self, marked: str, intent: str, source: str) -> Example:
        segments, done = [], 0
        for annotation in _ANNOTATION.finditer(marked):
            text, (entity, *others) = annotation[1], _parse_entities(annotation[2])
            slot = f"{entity.entity}|{entity.role}" if entity.role else entity.entity
            segments += [TextSegment(marked[done : annotation.start()]), TextSegment(text, slot)]
            done = annotation.end()
            if entity.value is not None and entity.value != text:
                self.corpus.synonyms[text.lower()] = str(entity.value)
            if entity.group is not None:
                self._record_ignored(source, f"the group of «{text}»")
            if others:
                self._record_ignored(source, f"all but the first entity of «{text}»")
        segments.append(TextSegment(marked[done:]))
        if any(_UNCLOSED.search(segment.text) for segment in segments):
            raise ValueError('a broken annotation; write [text](entity) or [text]{"entity": "name"}')
        return join_segments(segments, Example("", intent, source=source))

    def _read_fields(self, node: yaml.Node) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            raise InputError(f"{self._format_source(node)}: expected `name: value` pairs")
        fields: dict[str, yaml.Node] = {}
        for key, value in node.value:
            if fields.setdefault(self._read_text(key), value) is not value:
                raise InputError(f"{self._format_source(key)}: `{key.value}` is given twice")
        return fields

    def _read_text(self, node: yaml.Node) -> str:
        if not isinstance(node, yaml.ScalarNode) or not node.value.strip():
            raise InputError(f"{self._format_source(node)}: expected a text")
        return str(node.value).strip()

    def _ignore_rest(self, fields: dict[str, yaml.Node]) -> None:
        for name, node in fields.items():
            self._record_ignored(self._format_source(node), f"`{name}`")

    def _record_ignored(self, source: str, what: str) -> None:
        self.corpus.ignored.append(f"{source}: {what}")

    def _format_source(self, node: yaml.Node, below: int = 0) -> str:
        return f"{self._file}:{node.start_mark.line + 1 + below}"


def _parse_entities(annotation: str) -> list[_Entity]:
    """From `(entity)`, `(entity:value)`, a JSON object or a list of them."""
    if annotation.startswith("("):
        entity, _, value = annotation[1:-1].partition(":")
        return [_Entity(entity.strip(), value.strip() or None)]
    try:
        return msgspec.json.decode(annotation if annotation[0] == "[" else f"[{annotation}]", type=list[_Entity])
    except msgspec.DecodeError as error:
        raise ValueError(f"{annotation}: {error}") from error
