"""A corpus made ready for training: its labels, its language and a fresh variation for each epoch."""

import hashlib
import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from nlu_engine.context import NluContext
from nlu_engine.labels import Labels
from nlu_engine.prediction import Polarity, Scope
from nlu_engine.splitters import Language, get_splitter
from training.nlu.augment import Augmenter
from training.nlu.example import Example
from training.nlu.formats import Corpus, load_corpus

PACKAGED_CORPUS = Path(__file__).parents[1] / "corpus"
UKRAINIAN_LETTERS = frozenset("іїєґ")
RARE_COUNT, RARE_FRACTION = 100, 0.02  # A label is rare when it has fewer examples than both.
MAX_REPEAT_COUNT = 5
TURN_WEIGHT = 2  # How many times an epoch samples a dialogue turn for each single message.


@dataclass(frozen=True)
class TrainingDataset:
    path: str | None  # None is our own corpus.
    corpus: Corpus

    @classmethod
    def from_path(cls, path: Path | None) -> Self:
        return cls(str(path.resolve()) if path else None, load_corpus(path or PACKAGED_CORPUS))

    def add_corrections(self, corrections: Sequence[Example]) -> Self:
        """With these in the training split, in place of any example with the same text and context, or with none."""
        contexts: dict[str, set[NluContext | None]] = defaultdict(set)
        for correction in corrections:
            contexts[correction.text.lower()] |= {None, correction.context}
        kept = [example for example in self.corpus.train if example.context not in contexts[example.text.lower()]]
        return replace(self, corpus=replace(self.corpus, train=[*kept, *corrections]))

    @cached_property
    def labels(self) -> Labels:
        examples = self.corpus.train
        marks = [mark for example in examples for mark in example.marks]
        contexts = {example.context for example in examples}
        return Labels(
            intents=tuple(sorted({example.intent for example in examples})),
            acts=tuple(sorted({act for example in examples for act in example.acts})),
            slots=tuple(sorted({mark.slot for mark in marks})),
            polarities=tuple(sorted({Polarity.AFFIRMED, *(mark.polarity for mark in marks)})),
            scopes=tuple(Scope) if any(mark.scope is not Scope.TRIP for mark in marks) else (),
            multi_label_acts=any(len(example.acts) > 1 for example in examples),
            context_features=tuple(sorted({name for context in contexts if context for name in context.features})),
        )

    @cached_property
    def language(self) -> Language:
        ukrainian = sum(not UKRAINIAN_LETTERS.isdisjoint(example.text) for example in self.corpus.train)
        return "ukrainian" if ukrainian > len(self.corpus.train) / 4 else "any"

    @cached_property
    def hash(self) -> str:
        content = repr([(e.text, e.intent, e.marks, e.act, str(e.context)) for e in self.corpus.train])
        return hashlib.sha256(content.encode()).hexdigest()[:16]

    @cached_property
    def augmenter(self) -> Augmenter:
        return Augmenter(self.corpus.train, self.language == "ukrainian", self.corpus.lookups)

    @cached_property
    def _repeats(self) -> list[float]:
        """How often an epoch shows each example, by its rarest label (repeat factors: Gupta et al., 2019)."""
        labelled = [
            {example.intent, *example.acts, *(mark.slot for mark in example.marks)} for example in self.corpus.train
        ]
        counts = Counter(label for labels in labelled for label in labels)
        enough = min(RARE_COUNT, RARE_FRACTION * len(labelled))
        rarest = (min(counts[label] for label in labels) for labels in labelled)
        return [min(max(math.sqrt(enough / count), 1), MAX_REPEAT_COUNT) for count in rarest]

    def count_words(self) -> Counter[str]:
        split = get_splitter(self.language)
        return Counter(word.text for example in self.corpus.train for word in split(example.text))

    def sample_indices(self, rng: random.Random) -> list[int]:
        """The index of each training example once or, for a dialogue turn or a rare label, a few times."""
        return [
            index
            for index, (example, repeats) in enumerate(zip(self.corpus.train, self._repeats, strict=True))
            for _ in range(int(repeats * (TURN_WEIGHT if example.context else 1) + rng.random()))
        ]


def find_unknown_labels(example: Example, labels: Labels) -> list[str]:
    pairs = [(example.intent, labels.intents)]
    pairs += [(act, labels.acts) for act in (sorted(example.acts) if labels.multi_label_acts else [example.act])]
    for mark in example.marks:
        pairs += [(mark.slot, labels.slots), (mark.polarity, labels.polarities)]
        pairs.append((mark.scope, labels.scopes or (Scope.TRIP,)))
    return [label for label, known in pairs if label not in known]
