"""Our own format: `intent<TAB>text with [spans](slot)<TAB>acts<TAB>context`, with the last two optional."""

import re
from collections.abc import Iterable
from pathlib import Path

from nlu_engine.context import parse_context
from nlu_engine.prediction import DEFAULT_ACT, Polarity, Scope, Span
from training.nlu.example import Example, SpanAnnotation
from training.nlu.formats.corpus import Corpus
from training.nlu.formats.lines import locate_errors, read_lines
from training.nlu.segments import TextSegment, join_segments

_SPAN = re.compile(r"(?<!\\)\[((?:\\.|[^\[\]\\])*)\]\(([@#*]?)([!~]?)([^()\s]*)\)")
_BARE_BRACKET = re.compile(r"(?<!\\)[\[\]]")
_ESCAPED_BRACKET = re.compile(r"\\([\[\]])")
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')  # As a spreadsheet saves it.
_POLARITIES = {"": Polarity.AFFIRMED, "!": Polarity.NEGATED, "~": Polarity.CLEARED}
_SCOPES = {"": Scope.TRIP, "@": Scope.OFFER, "#": Scope.BOOKING, "*": Scope.MENTIONED}
_SIGNS = {label: sign for labels in (_POLARITIES, _SCOPES) for sign, label in labels.items()}
_COLUMNS = ("intent", "text", "act", "context")


def read_tsv(file: Path) -> Corpus:
    """A header names the columns below it, and a column that is not in `_COLUMNS` is ignored."""
    corpus, columns = Corpus(), list(_COLUMNS)
    for line_number, line in enumerate(read_lines(file), 1):
        cells = [_unquote_cell(cell.strip()) for cell in line.rstrip().split("\t")]
        names, source = [cell.lower().removesuffix("s") for cell in cells], f"{file}:{line_number}"
        if len(set(names).intersection(_COLUMNS)) > 1:
            columns = names + [name for name in _COLUMNS if name not in names]
            corpus.ignored.extend(f"{source}: the column `{name}`" for name in names if name not in _COLUMNS)
        elif any(cells) and not cells[0].startswith("#"):
            with locate_errors(source):
                corpus.train.append(_parse_example(cells, columns, source))
    return corpus


def format_spans(text: str, spans: Iterable[SpanAnnotation | Span]) -> str:
    """`text` with `spans` inline, as the corpus writes them."""
    for span in sorted(spans, key=lambda span: -span.start):
        label = _SIGNS[span.scope] + _SIGNS[span.polarity] + span.slot
        text = f"{text[: span.start]}[{text[span.start : span.end]}]({label}){text[span.end :]}"
    return text


def _parse_example(cells: list[str], columns: list[str], source: str) -> Example:
    row = dict(zip(columns, cells, strict=False))
    intent, annotated, act, context = (row.get(name, "") for name in _COLUMNS)
    if len(cells) > len(columns) or not (intent and annotated):
        raise ValueError("expected an intent, a tab and a text, then optionally tabs with the acts and the context")
    for label in (intent, act):
        if len(label.split()) > 1:
            raise ValueError(f"«{label}» is no label; the columns are {', '.join(columns)}, in that order")
    segments, offset = [], 0
    for span in _SPAN.finditer(annotated):
        value, scope, polarity, slot = span.groups()
        if not value.strip() or not slot:
            raise ValueError(f"{span[0]} needs both a text and a slot")
        segments.append(TextSegment(_unescape_text(annotated[offset : span.start()])))
        segments.append(TextSegment(_unescape_text(value), slot, _POLARITIES[polarity], _SCOPES[scope]))
        offset = span.end()
    labels = Example("", intent, (), act or DEFAULT_ACT, source, parse_context(context) if context else None)
    return join_segments([*segments, TextSegment(_unescape_text(annotated[offset:]))], labels)


def _unescape_text(text: str) -> str:
    if _BARE_BRACKET.search(text):
        raise ValueError(f"a stray bracket in «{text.strip()}»; write a span as [text](slot), and a bracket as \\[")
    return _ESCAPED_BRACKET.sub(r"\1", text)


def _unquote_cell(cell: str) -> str:
    return quoted[1].replace('""', '"') if (quoted := _QUOTED_CELL.fullmatch(cell)) else cell
