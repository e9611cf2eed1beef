"""The text of a prediction's spans, and of the untagged tokens around them."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from nlu_engine.prediction import NluPrediction, Span, Token

MAX_CONTEXT_TOKENS = 2
CLAUSE_PUNCTUATION = frozenset(",.;!?()")


class Phrases:
    def __init__(self, prediction: NluPrediction) -> None:
        self.text = prediction.text
        self.tokens = prediction.words
        self.spans = prediction.spans
        self._first_index = {token.start: index for index, token in reversed(list(enumerate(self.tokens)))}
        self._last_index = {token.end: index for index, token in enumerate(self.tokens)}
        # An `or` span is a conjunction, which the grammars read like any untagged token.
        self._tagged = {index for span in self.spans if span.slot != "or" for index in self._get_indexes(span)}

    @property
    def normalized_text(self) -> str:
        return " ".join(token.text for token in self.tokens)

    @property
    def untagged_tokens(self) -> list[Token]:
        return [token for index, token in enumerate(self.tokens) if index not in self._tagged]

    def get_typed_text(self, spans: Sequence[Span]) -> str:
        """The text as typed, from the first of `spans` to the last."""
        return self.text[spans[0].start : spans[-1].end]

    def get_words_between(self, left: Span, right: Span) -> list[str]:
        return [token.text for token in self.tokens[self._get_indexes(left).stop : self._get_indexes(right).start]]

    def get_context_text(self, spans: Sequence[Span], is_relevant: Callable[[str], bool] = bool) -> str:
        """The tokens of `spans` with adjacent untagged ones that pass `is_relevant`, such as «між» and «тижня»."""
        indexes: set[int] = set()
        for span in spans:
            extent = self._get_indexes(span)
            adjacent = (*self._find_untagged(extent[0], -1), *self._find_untagged(extent[-1], 1))
            indexes.update(extent, (index for index in adjacent if is_relevant(self.tokens[index].text)))
        for left, right in pairwise(spans):
            if left.slot == right.slot and self.get_words_between(left, right) == [","]:
                indexes.add(self._get_indexes(left).stop)
        return " ".join(self.tokens[index].text for index in sorted(indexes))

    def _get_indexes(self, span: Span) -> range:
        return range(self._first_index[span.start], self._last_index[span.end] + 1)

    def _find_untagged(self, edge: int, step: int) -> range:
        index = edge + step
        while (
            abs(index - edge) <= MAX_CONTEXT_TOKENS
            and 0 <= index < len(self.tokens)
            and index not in self._tagged
            and self.tokens[index].text not in CLAUSE_PUNCTUATION
        ):
            index += step
        return range(edge + step, index, step)
