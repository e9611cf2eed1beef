"""The k best legal sequences of BIO tags under a CRF."""

from math import exp
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from nlu_engine.labels import OUTSIDE, Floats

# A tag this far below a word's best one is left out of the search. On the dev split a wider search changes no tag,
# and most words are left with one or two of some 200 tags.
MARGIN = 7.0
MAX_CANDIDATE_COUNT = 8
PATH_MARGIN = 5.0  # A path that scores this far below the best one has under 1% of its probability.

type Trail = tuple[int, Trail] | None  # A linked list of tags, from the last word back.


class TagPath(NamedTuple):
    tags: list[int]
    probability: float  # Normalized over the paths that were returned.


def continues_span(tag: int) -> bool:
    return tag != OUTSIDE and tag % 2 == 0


class Viterbi:
    def __init__(self, transitions: Floats) -> None:
        """`transitions[a, b]` scores tag b after tag a. Its extra row starts a text and its extra column ends one."""
        self._edge = len(transitions) - 1
        legal = transitions.copy()
        for tag in filter(continues_span, range(self._edge)):
            legal[:, tag] = -np.inf
            legal[tag - 1 : tag + 1, tag] = transitions[tag - 1 : tag + 1, tag]
        self._into: list[list[float]] = legal.T.tolist()

    def decode_paths(self, emissions: Floats, count: int = 1) -> list[TagPath]:
        """Return up to `count` paths within `PATH_MARGIN` of the best one, best first."""
        paths: list[tuple[float, int, Trail]] = [(0.0, self._edge, None)]
        for candidates in [*_select_candidates(emissions), {self._edge: 0.0}]:
            reached: list[tuple[float, int, Trail]] = []
            for tag, emission in candidates.items():
                into = self._into[tag]
                extended = [(total + into[last] + emission, tag, (last, trail)) for total, last, trail in paths]
                if len(extended) > 1:
                    extended.sort(key=itemgetter(0), reverse=True)
                    min_total = extended[0][0] - PATH_MARGIN
                    extended = [path for path in extended[:count] if path[0] >= min_total]
                reached += extended
            paths = reached
        weights = [exp(total - paths[0][0]) for total, _, _ in paths]
        return [
            TagPath(_list_tags(path[2]), weight / sum(weights)) for path, weight in zip(paths, weights, strict=True)
        ]


def _list_tags(trail: Trail) -> list[int]:
    tags = []
    while trail:
        tag, trail = trail
        tags.append(tag)
    return tags[-2::-1]  # Without the start state.


def _select_candidates(emissions: Floats) -> list[dict[int, float]]:
    """Each word's plausible tags. A span that may go on may begin there or just before, so a legal path exists."""
    near_best = (emissions >= emissions.max(axis=1, keepdims=True) - MARGIN).ravel().nonzero()[0].tolist()
    found: list[dict[int, float]] = [{} for _ in range(len(emissions))]
    for flat_index in sorted(near_best, key=emissions.item, reverse=True):
        word, tag = divmod(flat_index, emissions.shape[1])
        if len(found[word]) < MAX_CANDIDATE_COUNT:
            found[word][tag] = emissions.item(flat_index)
            if continues_span(tag):
                for beginning in {max(word - 1, 0), word}:
                    found[beginning][tag - 1] = emissions.item(beginning, tag - 1)
    return found
