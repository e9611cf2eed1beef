"""The operator's decisions about the parts of a sheet that the importer cannot interpret."""

from collections.abc import Iterable
from typing import Literal

from common.errors import InputError
from flights.timetable.headings import Heading, parse_heading
from flights.timetable.messages import format_message, get_field_title, quote_text
from flights.timetable.words import VOCABULARY, fold_text, normalize_text


class ImportOptions:
    """`column_mappings` are `NAME=HEADING` strings. `ignored_names` name columns, notes, cells or sheets."""

    def __init__(
        self,
        column_mappings: Iterable[str] = (),
        ignored_names: Iterable[str] = (),
        hidden_rows: Literal["import", "skip"] | None = None,
    ) -> None:
        self.hidden_rows = hidden_rows
        self._ignored_names = set(map(_normalize_name, ignored_names)) - {""}
        self._headings = dict(map(_parse_mapping, column_mappings))
        self.unused_mappings = set(self._headings)

    def is_ignored(self, *names: str) -> bool:
        return bool(self._ignored_names) and not self._ignored_names.isdisjoint(map(_normalize_name, names))

    def find_heading(self, *names: str) -> Heading | None:
        """Return the heading that the first mapped one of a column's `names` stands for."""
        for name in map(_normalize_name, names) if self._headings else ():
            if name in self._headings:
                self.unused_mappings.discard(name)
                return self._headings[name]
        return None


def _normalize_name(name: str) -> str:
    return fold_text(normalize_text(name))


def _parse_mapping(mapping: str) -> tuple[str, Heading]:
    name, _, title = mapping.rpartition("=")
    heading = parse_heading(normalize_text(title))
    if not name.strip() or heading.field is None or heading.unknown_qualifier:
        titles = ", ".join(map(get_field_title, VOCABULARY.columns))
        raise InputError(format_message("invalid_mapping", mapping=quote_text(mapping), titles=titles))
    return _normalize_name(name), heading
