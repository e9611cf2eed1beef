"""Finding what would spoil training or flatter a score: bad labels, duplicates and leaks between splits."""

import unicodedata
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from common.yaml_files import read_yaml
from nlu_engine.prediction import DEFAULT_ACT, NO_INTENT
from nlu_engine.splitters import Splitter, get_splitter
from nlu_engine.ukrainian.characters import unify_apostrophes
from nlu_engine.words import split_words
from training.nlu.dataset import TrainingDataset
from training.nlu.example import Example
from training.nlu.formats import LABELS_FILE, Corpus, read_corpus
from training.nlu.segments import split_example

MIN_LEAK_WORD_COUNT = 6  # Words outside spans, in a dialogue turn.


class IssueKind(StrEnum):
    LABEL = "bad label"
    SPAN = "bad span"
    DUPLICATE = "duplicate"
    CONFLICT = "conflict"
    LEAK = "leak"


class ValidationIssue(NamedTuple):
    source: str
    kind: IssueKind
    detail: str

    def __str__(self) -> str:
        return ": ".join(self)


class Scheme(Struct, frozen=True, forbid_unknown_fields=True):
    """The labels that a corpus may use."""

    intents: frozenset[str]
    slots: frozenset[str] = frozenset()
    acts: frozenset[str] = frozenset({DEFAULT_ACT})
    acts_without_spans: frozenset[str] = frozenset()


def check_corpus(path: Path) -> tuple[Corpus, list[ValidationIssue]]:
    corpus = read_corpus(path)
    examples = corpus.train + corpus.dev + corpus.test
    labels_file = (path if path.is_dir() else path.parent) / LABELS_FILE
    issues = list(_check_labels(examples, read_yaml(labels_file, Scheme))) if labels_file.exists() else []
    issues += _check_spans(examples, get_splitter(TrainingDataset(str(path), corpus).language))
    issues += _check_duplicates(corpus)
    issues += _check_leaks(corpus)
    return corpus, issues


def build_pattern(example: Example) -> str:
    """The sentence with slots in place of its spans, in lower case and without punctuation."""
    parts: list[str] = []
    for segment in split_example(example):
        parts += [f"<{segment.slot}>"] if segment.slot else filter(_is_not_punctuation, _split_text(segment.text))
    return " ".join(parts) or example.text


def _check_labels(examples: Sequence[Example], scheme: Scheme) -> Iterator[ValidationIssue]:
    for example in examples:
        used = [
            ("intent", example.intent, scheme.intents),
            *(("act", act, scheme.acts) for act in sorted(example.acts)),
        ]
        used += [("slot", mark.slot, scheme.slots) for mark in example.marks]
        details = [f"the {what} `{label}` is not in {LABELS_FILE}" for what, label, known in used if label not in known]
        if example.marks and example.act in scheme.acts_without_spans:
            details.append(f"the act `{example.act}` takes no spans")
        if (example.intent, example.act) == (NO_INTENT, DEFAULT_ACT):
            details.append(f"the intent `{NO_INTENT}` needs an act")
        yield from (ValidationIssue(example.source, IssueKind.LABEL, detail) for detail in details)


def _check_spans(examples: Sequence[Example], split: Splitter) -> Iterator[ValidationIssue]:
    for example in examples:
        for mark in example.find_misaligned_spans(split(example.text)):
            detail = f"«{example.text[mark.start : mark.end]}» does not begin and end with a whole word"
            yield ValidationIssue(example.source, IssueKind.SPAN, detail)


def _check_duplicates(corpus: Corpus) -> Iterator[ValidationIssue]:
    """A text is identified together with its phase and prompt. Dialogue turns may repeat, but not with other labels."""
    first_seen: dict[tuple[str, ...], Example] = {}
    for split in (corpus.train, corpus.dev, corpus.test):
        in_split: dict[tuple[str, ...], Example] = {}
        for example in split:
            context = example.context
            words = (*(context.features[:2] if context else ()), *_split_text(example.text))
            first, first_here = first_seen.setdefault(words, example), in_split.setdefault(words, example)
            if first is not example and _list_labels(first) != _list_labels(example):
                yield ValidationIssue(
                    example.source, IssueKind.CONFLICT, f"«{example.text}» has other labels at {first.source}"
                )
            elif first_here is not example and not context:
                yield ValidationIssue(
                    example.source, IssueKind.DUPLICATE, f"«{example.text}» is also at {first_here.source}"
                )


def _check_leaks(corpus: Corpus) -> Iterator[ValidationIssue]:
    """A pattern that dev and test share is reported in dev, so that fixing it leaves the test split alone."""
    earlier: dict[str, str] = {}
    for split in (corpus.train, corpus.test, corpus.dev):
        patterns = [(build_pattern(example), example.source) for example in split if _can_leak(example)]
        for shape, source in patterns:
            if shape in earlier:
                yield ValidationIssue(source, IssueKind.LEAK, f"«{shape}» is also at {earlier[shape]}")
        earlier = dict(reversed(patterns)) | earlier


def _can_leak(example: Example) -> bool:
    """Every dialogue has short turns such as «так», and turns that are mostly values."""
    unlabelled_words = [
        word for segment in split_example(example) if not segment.slot for word in _split_text(segment.text)
    ]
    return not example.context or sum(map(str.isalpha, unlabelled_words)) >= MIN_LEAK_WORD_COUNT


def _list_labels(example: Example) -> object:
    spans = [
        (segment.slot, segment.polarity, segment.scope, _split_text(segment.text))
        for segment in split_example(example)
        if segment.slot
    ]
    return example.intent, example.acts, spans


def _split_text(text: str) -> tuple[str, ...]:
    return tuple(word.text for word in split_words(unify_apostrophes(text)))


def _is_not_punctuation(word: str) -> bool:
    return not unicodedata.category(word[0]).startswith("P")
