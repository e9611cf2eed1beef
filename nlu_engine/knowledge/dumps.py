"""Reading edges from ConceptNet's assertions dump, or from a table with a header."""

import math
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import msgspec

from common.errors import InputError
from nlu_engine.knowledge.edges import Edge
from nlu_engine.knowledge.languages import Language, detect_language
from nlu_engine.knowledge.text_lines import ProgressCallback, iterate_numbered_lines

REQUIRED_COLUMNS = ("relation", "start", "end")
DUMP_COLUMN_COUNT = 5


class _Details(msgspec.Struct, rename="camel"):
    weight: float = 1.0
    surface_text: str | None = None


_decode_details = msgspec.json.Decoder(_Details).decode


def read_edges(
    path: Path, languages: Collection[Language], on_progress: ProgressCallback | None = None
) -> Iterator[Edge]:
    """The edges that have both ends in `languages`."""
    lines = iterate_numbered_lines(path, on_progress)
    if (first := next(lines, None)) is None:
        raise InputError(f"{path} is empty")
    parse_line: Callable[[str], Edge | None]
    if first[1].startswith("/a/"):
        parse_line, lines = partial(_parse_assertion, languages), chain([first], lines)
    else:
        parse_line = partial(_parse_row, languages, _parse_header(path, first[1]))
    for line_number, line in lines:
        try:
            edge = parse_line(line)
        except ValueError as error:
            hint = "" if line.endswith("\n") else "; the file seems to be cut off"
            raise InputError(f"{path}, line {line_number}: {error}{hint}") from None
        if edge and edge.relation != "ExternalURL":
            yield edge


def _parse_assertion(languages: Collection[Language], line: str) -> Edge | None:
    cells = line.split("\t")
    if len(cells) != DUMP_COLUMN_COUNT or not cells[-1].rstrip().endswith("}"):
        raise ValueError(f"an assertion has {DUMP_COLUMN_COUNT} tab-separated columns and ends with a JSON object")
    _, relation, start, end, json = cells
    if not ((start := _parse_term(start, languages)) and (end := _parse_term(end, languages))):
        return None
    details = _decode_details(json)
    return Edge(relation.removeprefix("/r/"), start, end, details.weight, details.surface_text or "")


def _parse_header(path: Path, line: str) -> list[str]:
    names = ["".join(filter(str.isalpha, name.lower())) for name in line.split("\t")]
    if not set(REQUIRED_COLUMNS) <= set(names):
        raise InputError(
            f"{path} is neither a ConceptNet assertions dump nor a tab-separated table whose first line names the "
            f"columns {', '.join(REQUIRED_COLUMNS)}"
        )
    return names


def _parse_row(languages: Collection[Language], header: list[str], line: str) -> Edge | None:
    cells = [_unquote_cell(" ".join(cell.split())) for cell in line.split("\t")]
    if not any(cells):
        return None
    if any(cells[len(header) :]) or (len(cells) < len(header) and not line.endswith("\n")):
        raise ValueError(f"{len(cells)} columns under a header of {len(header)}")
    row = dict(zip(header, cells, strict=False))
    if missing := [name for name in REQUIRED_COLUMNS if not row.get(name)]:
        raise ValueError(f"`{missing[0]}` is empty")
    start, end = _parse_term(row["start"], languages), _parse_term(row["end"], languages)
    if not (start and end):
        return None
    relation = row["relation"].removeprefix("/r/")
    return Edge(relation, start, end, _parse_weight(row.get("weight")), row.get("surfacetext", ""))


def _unquote_cell(cell: str) -> str:
    """Spreadsheets quote some cells, but a table without quoting may hold a lone quote, so no cell spans a tab."""
    return cell[1:-1].replace('""', '"').strip() if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _parse_weight(cell: str | None) -> float:
    try:
        if math.isfinite(weight := float((cell or "1").replace(",", "."))):
            return weight
    except ValueError:
        pass
    raise ValueError(f"the weight «{cell}» is not a number")


def _parse_term(node: str, languages: Collection[Language]) -> str:
    """The text of `/c/en/ice_cream/n` or of a plain term, or "" when it is in another language."""
    if not node.startswith("/c/"):
        return node if detect_language(node) in languages else ""
    language, _, rest = node.removeprefix("/c/").partition("/")
    return rest.partition("/")[0].replace("_", " ") if language in languages else ""
