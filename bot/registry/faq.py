"""The FAQ in use: the operator's file, read again whenever it changes, the staff's entries and the shipped ones."""

import logging
from collections.abc import Iterable, Sequence
from copy import copy
from functools import cache
from importlib.resources.abc import Traversable
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from bot.nlg.filters import RESPONSES
from common.errors import InputError
from common.yaml_files import read_yaml
from nlu_engine.faq.entries import Entry, FaqMatch
from nlu_engine.faq.index import EncodedEntry, FaqIndex, encode_entry
from nlu_engine.faq.matcher import FaqMatcher
from nlu_engine.faq.model import load_faq_model
from nlu_engine.prediction import Token
from nlu_engine.ukrainian import read_words

FILE_NAME = "faq.yaml"

logger = logging.getLogger(__name__)


class FaqFile(Struct, frozen=True, forbid_unknown_fields=True):
    questions: list[Entry] = []


class Faq:
    """The model is loaded, and the entries are encoded, at the first match. A shallow copy may take other entries."""

    def __init__(self, home: Path) -> None:
        self._path = home / FILE_NAME
        self._modification_time = self._get_modification_time()
        self._operator_entries = _read_entries(self._path) if self._modification_time else []
        # By content, and shared with copies, so that an edit or a preview encodes one entry.
        self._encoded_entries: dict[bytes, EncodedEntry] = {}
        self.set_staff_entries(())

    def set_staff_entries(self, entries: Sequence[Entry]) -> None:
        """The answers from the admin console. The operator's file wins a tie with them."""
        self._staff_entries = entries
        self._agency_entries = _merge_entries([*self._operator_entries, *entries])
        self._matcher: FaqMatcher | None = None

    def list_entries(self) -> list[Entry]:
        """The agency's entries, then the shipped ones."""
        self._reload_if_modified()
        return [*self._agency_entries, *_read_shipped_entries()]

    def get_entry(self, key: str) -> Entry | None:
        return next((entry for entry in self.list_entries() if entry.key == key), None)

    def match_words(self, words: Sequence[Token], excludes_shipped: bool = False) -> FaqMatch:
        self._reload_if_modified()
        if excludes_shipped and not self._agency_entries:
            return FaqMatch()
        matcher = self._matcher = self._matcher or self._build_matcher()
        return matcher.match_words(words, excludes_shipped)

    def preview_matches(self, staff_entries: Sequence[Entry], texts: Sequence[str]) -> list[FaqMatch]:
        """The match of each of `texts` if `staff_entries` replaced the present ones."""
        preview = copy(self)
        preview.set_staff_entries(staff_entries)
        return [preview.match_words(read_words(text)) for text in texts]

    def _build_matcher(self) -> FaqMatcher:
        encoder, prototypes, ranker = load_faq_model()
        encoded = {
            (content := msgspec.json.encode(entry)): self._encoded_entries.get(content) or encode_entry(entry, encoder)
            for entry in self._agency_entries
        }
        self._encoded_entries.clear()
        self._encoded_entries.update(encoded)
        index = FaqIndex(list(encoded.values()), encoder, prototypes)
        return FaqMatcher(index, _build_shipped_index(), ranker)

    def _get_modification_time(self) -> int:
        return self._path.stat().st_mtime_ns if self._path.exists() else 0

    def _reload_if_modified(self) -> None:
        if (modification_time := self._get_modification_time()) != self._modification_time:
            self._modification_time = modification_time
            try:
                self._operator_entries = _read_entries(self._path) if modification_time else []
            except InputError as error:
                logger.error("The earlier FAQ stays in use: %s", error)
            self.set_staff_entries(self._staff_entries)


@cache
def _read_shipped_entries() -> list[Entry]:
    return _read_entries(RESPONSES / FILE_NAME)


@cache
def _build_shipped_index() -> FaqIndex:
    encoder, prototypes, _ = load_faq_model()
    return FaqIndex([encode_entry(entry, encoder) for entry in _read_shipped_entries()], encoder, prototypes)


def _read_entries(path: Traversable) -> list[Entry]:
    """An entry whose `examples` and `keywords` are empty lists matches nothing, and is skipped."""
    entries = read_yaml(path, FaqFile).questions
    for index, entry in enumerate(entries):
        if entry.examples == entry.keywords == "":
            raise InputError(f"{path}: `questions[{index}]` needs `examples`, `keywords` or both")
    return [entry for entry in entries if entry.list_examples() or entry.list_keywords()]


def _merge_entries(entries: Iterable[Entry]) -> list[Entry]:
    """Entries with the same key become one, which has the answer of the first."""
    merged: dict[str, Entry] = {}
    for entry in entries:
        if (first := merged.setdefault(entry.key, entry)) is not entry:
            examples = list(dict.fromkeys(first.list_examples() + entry.list_examples()))
            merged[entry.key] = replace(
                first, examples=examples, keywords=first.list_keywords() + entry.list_keywords()
            )
    return list(merged.values())
