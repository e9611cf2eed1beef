"""An operator's own names for places. The model is shown the listed name instead, so it needs no retraining."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from nlu_engine.context import Phase
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.gazetteer.declension import decline_name
from nlu_engine.gazetteer.folding import fold_spelling
from nlu_engine.gazetteer.index import NameIndex
from nlu_engine.prediction import NluPrediction, Scope, Span, Token
from nlu_engine.resolvers import name_forms
from nlu_engine.ukrainian import read_words
from nlu_engine.ukrainian.lexicon import load_lexicon

BEFORE_GENITIVE = frozenset({"з", "із", "зі", "від", "до", "с", "из"})
BEFORE_ACCUSATIVE = frozenset({"в", "у", "на", "через"})
PLACE_LABEL_SUFFIXES = ("city_name", "airport_name", "airport_code", "state_name")
PERSON_LABELS = frozenset({"given_name", "surname", "patronymic"})
# In any other phase, a tagged person may be an unknown place: «Святий Влас».
NAME_PHASES = frozenset({Phase.FORM, Phase.FINAL, Phase.BOOKED})
MAX_MATCH_ATTEMPT_COUNT = 100  # Bounds the CPU time of one message.
PREFIX_LENGTH = 2


class AliasMatch(NamedTuple):
    start: int  # A half-open range of token indexes.
    end: int
    code: str


class Aliases:
    def __init__(self, codes: Mapping[str, str], extra_forms: Mapping[str, Sequence[str]] | None = None) -> None:
        """`codes` maps each alias, in the nominative, to a place. `extra_forms` has the forms that no rule gives."""
        names = []
        for alias, code in codes.items():
            spellings = {alias, *(extra_forms or {}).get(alias, ())}
            spellings |= {_join_tokens(read_words(spelling)) for spelling in spellings}
            names += [(spelling, (code,), True) for spelling in spellings]
            names += [(form, (code,), False) for form in decline_name(alias)]
        self._index = NameIndex(names, popular=())
        # Each separator may be typed as a hyphen, which is a token too.
        self._max_token_count = 2 * max(len(fold_spelling(name).split()) for name, _, _ in names)
        self._prefixes = {fold_spelling(name)[:PREFIX_LENGTH].strip() for name, _, _ in names}

    def find_alias(self, text: str) -> str | None:
        folded = fold_spelling(text).split()
        codes = (self._index.find_listed(folded) or self._index.find_inflected(folded)) if folded else ()
        return codes[0] if codes else None

    def find_matches(self, words: Sequence[Token]) -> Iterator[AliasMatch]:
        """The longest alias at each position, whatever the model makes of it."""
        folded = fold_spelling("\n".join(word.text for word in words)).split("\n")
        starts = [index for index, text in enumerate(folded) if text[:PREFIX_LENGTH] in self._prefixes]
        matched_end = 0
        for start in starts[:MAX_MATCH_ATTEMPT_COUNT]:
            for end in range(min(start + self._max_token_count, len(words)), start, -1) if start >= matched_end else ():
                if folded[end - 1].strip() and (code := self.find_alias(" ".join(folded[start:end]))):
                    yield AliasMatch(start, end, code)
                    matched_end = end
                    break

    def replace_aliases(self, prediction: NluPrediction) -> tuple[Token, ...]:
        """`prediction.words` with one token for each alias that stands for a place. It points at what was typed."""
        words = list(prediction.words)
        for match in reversed([match for match in self.find_matches(words) if _is_used_as_place(match, prediction)]):
            name = _get_canonical_name(match.code, words[match.start - 1].text if match.start else "")
            words[match.start : match.end] = [Token(words[match.start].start, words[match.end - 1].end, name)]
        return tuple(words)


def is_place_span(span: Span) -> bool:
    return span.slot.endswith(PLACE_LABEL_SUFFIXES)


def is_ambiguous_word(word: str) -> bool:
    """Whether `word` is also an ordinary word or a person's name."""
    is_name = bool(name_forms.find_given_name_forms(word)) or name_forms.is_listed_surname(word)
    return is_name or word in load_lexicon().counts


def _is_used_as_place(match: AliasMatch, prediction: NluPrediction) -> bool:
    """The model often leaves an unknown name untagged, so only a word with another meaning needs its tag."""
    words = prediction.words[match.start : match.end]
    spans = [span for span in prediction.spans if span.start < words[-1].end and words[0].start < span.end]
    expects_names = prediction.context is not None and prediction.context.phase in NAME_PHASES
    if expects_names and any(span.slot in PERSON_LABELS for span in spans):
        return False
    place = next(filter(is_place_span, spans), None)
    if len(words) > 1:
        return True
    if not is_ambiguous_word(words[0].text):
        preposition = prediction.words[match.start - 1].text if match.start else ""
        is_alone = sum(word.text.isalnum() for word in prediction.words) == 1
        return bool(place) or is_alone or preposition in BEFORE_GENITIVE | BEFORE_ACCUSATIVE
    if place is None or place.scope is Scope.MENTIONED:
        return False
    # In «лечу до Марини в Лондон», another name has the same role.
    rivals = [span for span in prediction.spans if (span.slot, span.polarity) == (place.slot, place.polarity)]
    return "." not in place.slot or len(rivals) == 1


def _join_tokens(words: Sequence[Token]) -> str:
    return " ".join(word.text for word in words)


def _get_canonical_name(code: str, preposition: str) -> str:
    gazetteer = load_gazetteer()
    place = gazetteer.places[code]
    name = place.accusative if preposition in BEFORE_ACCUSATIVE else place.name
    name = place.genitive if preposition in BEFORE_GENITIVE else name
    # A name that several places share would have the user asked which.
    return (name if gazetteer.find_place(name).codes == (code,) else code).lower()
