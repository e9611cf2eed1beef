"""Where a model goes wrong: by label, by pair of labels and by sentence."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from itertools import zip_longest
from typing import NamedTuple

from nlu_engine.prediction import NluPrediction
from training.nlu.example import Example
from training.nlu.metrics import index_spans, is_same_intent, score_example

NO_LABEL = "(none)"

Pairs = Sequence[tuple[Example, NluPrediction]]
Confusion = Counter[tuple[str, str]]  # How often the first label was read as the second.


class LabelScore(NamedTuple):
    label: str
    support: int
    precision: float
    recall: float
    f1: float


def count_intent_confusions(pairs: Pairs) -> Confusion:
    return Counter(
        (example.intent, example.intent if is_same_intent(example.intent, prediction.intent) else prediction.intent)
        for example, prediction in pairs
    )


def count_act_confusions(pairs: Pairs) -> Confusion:
    return Counter(
        pair for example, prediction in pairs for pair in _align_acts(example.acts, dict(prediction.acts).keys())
    )


def _align_acts(labelled: Set[str], predicted: Set[str]) -> Iterable[tuple[str, str]]:
    """Each correct act with itself, then each missed act with a spurious one or with `NO_LABEL`."""
    errors = zip_longest(sorted(labelled - predicted), sorted(predicted - labelled), fillvalue=NO_LABEL)
    return [*((act, act) for act in labelled & predicted), *errors]


def count_slot_confusions(pairs: Pairs) -> Confusion:
    """A span with a wrong end counts twice: once as missed and once as invented."""
    confusion: Confusion = Counter()
    for example, prediction in pairs:
        labelled = {(start, end): slot for start, end, slot in index_spans(example.marks)}
        found = {(start, end): slot for start, end, slot in index_spans(prediction.spans)}
        confusion.update((labelled.get(ends, NO_LABEL), found.get(ends, NO_LABEL)) for ends in labelled | found)
    return confusion


def compute_label_scores(confusion: Confusion) -> list[LabelScore]:
    """Percentages for each label, the commonest first."""
    labelled: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for (truth, answer), count in confusion.items():
        labelled[truth] += count
        found[answer] += count
    scores = []
    for label in sorted({*labelled, *found} - {NO_LABEL}, key=lambda label: (-labelled[label], label)):
        right = 100 * confusion[label, label]
        precision, recall = right / max(found[label], 1), right / max(labelled[label], 1)
        f1 = 2 * right / (found[label] + labelled[label])
        scores.append(LabelScore(label, labelled[label], round(precision, 1), round(recall, 1), round(f1, 1)))
    return scores


def rank_errors(pairs: Pairs) -> list[tuple[Example, NluPrediction]]:
    """The wrong readings, surest first: those are the ones that a dialogue does not ask about."""

    def get_confidence(prediction: NluPrediction) -> float:
        return min(prediction.intents[0][1], prediction.act_confidence, *(span.confidence for span in prediction.spans))

    wrong = [(example, prediction) for example, prediction in pairs if not score_example(example, prediction).complete]
    return sorted(wrong, key=lambda pair: -get_confidence(pair[1]))
