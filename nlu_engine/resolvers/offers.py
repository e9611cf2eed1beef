"""References to shown offers: by position, by rank or by pronoun."""

from collections.abc import Sequence

from nlu_engine.frame import ATTRIBUTE_QUESTIONS, Act, Mention, OfferRank, Slot
from nlu_engine.grammars.numbers import find_first_number, scan_tokens
from nlu_engine.grammars.vocabulary import Vocabulary
from nlu_engine.phrases import Phrases
from nlu_engine.prediction import Polarity, Scope

_WORDS = Vocabulary("numbers", "options", "offers")
_RANKS_BY_SORT = {"price": OfferRank.CHEAPEST, "duration": OfferRank.FASTEST, "departure": OfferRank.EARLIEST}
_ARRIVAL_RANKS = {
    OfferRank.EARLIEST: OfferRank.EARLIEST_ARRIVAL,
    OfferRank.FASTEST: OfferRank.EARLIEST_ARRIVAL,
    OfferRank.LATEST: OfferRank.LATEST_ARRIVAL,
}
_OPPOSITE_PAIRS = (
    (OfferRank.CHEAPEST, OfferRank.MOST_EXPENSIVE),
    (OfferRank.EARLIEST, OfferRank.LATEST),
    (OfferRank.FASTEST, OfferRank.SLOWEST),
)
_OPPOSITE_RANKS = dict(_OPPOSITE_PAIRS) | {second: first for first, second in _OPPOSITE_PAIRS}

PRONOUN_ACTS = ATTRIBUTE_QUESTIONS | {Act.CHOOSE, Act.BOOK, Act.CANCEL_HOLD, Act.CHANGE_BOOKING}
_PERSONAL_PRONOUNS = frozenset(
    [
        "він",
        "його",
        "нього",
        "ньому",
        "ним",
        "нім",
        "її",
        "неї",
        "ній",
        "он",
        "его",
        "него",
        "нем",
        "нём",
        "ним",
        "ее",
        "её",
    ]
)
_DEMONSTRATIVES = frozenset(
    [
        "цей",
        "цього",
        "цьому",
        "цим",
        "цім",
        "ця",
        "цю",
        "цієї",
        "цій",
        "оцей",
        "оцього",
        "оцьому",
        "оцю",
        "сей",
        "цево",
        "етот",
        "этот",
        "этого",
        "этом",
        "этому",
        "этим",
        "эта",
        "эту",
        "этой",
        "той",
        "отой",
        "тот",
        "ту",
    ]
)
_PLURAL_PRONOUNS = frozenset(
    [
        "обидва",
        "обидві",
        "обох",
        "обоє",
        "обидвох",
        "усі",
        "всі",
        "усіх",
        "всіх",
        "них",
        "вони",
        "їх",
        "кожен",
        "кожний",
        "кожного",
        "кожному",
        "кожнім",
        "оба",
        "обе",
        "обоих",
        "всех",
        "они",
        "их",
        "каждый",
        "каждого",
        "каждом",
    ]
)
_RELATIVE_PRONOUNS = frozenset({
    "що", "шо", "што", "который", "которая", "которую", "котрий", "який", "яка", "яку", "что", "де", "где",
})  # fmt: skip
# A pronoun beside a noun with one of these stems refers to that noun, and «на всіх» to the party.
_OTHER_REFERENTS = (
    "день", "дня", "дат", "числ", "тиж", "недел", "раз", "час", "момент", "номер", "телефон", "код", "бік", "бок",
    "сторон", "аероп", "аэроп", "прізвищ", "фамил", "імен", "пасажир", "пассажир",
)  # fmt: skip
_PAYMENT_STEMS = ("кошту", "плат", "стои", "грош", "денег")
_IDENTITY_WORDS = ("сам", "же")
_PARTY_NUMERALS = ("двох", "трьох", "троє", "трое", "троих", "чотирьох", "четвер")
_POSITION_PREPOSITIONS = frozenset({"під", "под", "над", "перед", "після", "после"})
_PARTY_PREPOSITIONS = frozenset({"на", "за", "для", "нас", "ми", "мы"})


def parse_offer(text: str) -> int | OfferRank | None:
    """A position from 1, a position from the end (-1 is the last), or a rank."""
    tokens = scan_tokens(_WORDS, text)
    kinds = {token.kind for token in tokens}
    position = find_first_number(tokens)
    if "second_last" in kinds:
        return -2
    is_ordinal = any(token.kind == "ordinal" for token in tokens)
    if not kinds.isdisjoint({"last", "from_end"}) and "sort" not in kinds:  # Not «за нижчою ціною».
        return -int(position) if position and is_ordinal else -1
    ranks = [
        _RANKS_BY_SORT[token.name] if token.kind == "sort" else OfferRank(token.name)
        for token in tokens
        if token.kind in ("sort", "rank")
    ]
    if position is not None and not ranks and "arrival" not in kinds:
        return int(position) if position == int(position) > 0 else None
    if not ranks:
        if "less" in kinds and any(stem in text for stem in _PAYMENT_STEMS):
            return OfferRank.CHEAPEST
        if position == 1:
            return OfferRank.EARLIEST_ARRIVAL
        return OfferRank.FASTEST if "less" in kinds and not kinds.isdisjoint({"stop", "travel"}) else None
    rank = (
        _OPPOSITE_RANKS.get(ranks[0], ranks[0]) if "less" in kinds and ranks[0] is not OfferRank.FASTEST else ranks[0]
    )
    return _ARRIVAL_RANKS.get(rank, rank) if "arrival" in kinds else rank


def find_pronoun_reference(phrases: Phrases, acts: Sequence[Act]) -> tuple[int, Mention] | None:
    """The first untagged pronoun that refers to offers or bookings, with its start offset."""
    if PRONOUN_ACTS.isdisjoint(acts):
        return None
    words = [token.text for token in phrases.tokens if token.text != ","]
    # «цей ранковий» and «з них другий» are identified by their description.
    has_description = any(
        span.scope in (Scope.OFFER, Scope.BOOKING) and span.polarity is Polarity.AFFIRMED and span.slot != "leg"
        for span in phrases.spans
    )
    word_indexes = {token: index for index, token in enumerate(token for token in phrases.tokens if token.text != ",")}
    for token in phrases.untagged_tokens:
        if (index := word_indexes.get(token)) is None:
            continue
        previous = words[index - 1] if index else ""
        rank = _classify_pronoun(previous, token.text, words[index + 1 : index + 3])
        if rank and not (has_description and (rank is OfferRank.SAME or token.text == "них")):
            polarity = Polarity.NEGATED if previous == "не" else Polarity.AFFIRMED
            typed = phrases.text[token.start : token.end]
            return token.start, Mention(Slot.OFFER, rank, polarity=polarity, text=typed, scope=Scope.OFFER)
    return None


def _classify_pronoun(previous: str, word: str, following: Sequence[str]) -> OfferRank | None:
    if word in _PERSONAL_PRONOUNS:
        return None if previous in _POSITION_PREPOSITIONS else OfferRank.SAME
    if word not in _PLURAL_PRONOUNS and word not in _DEMONSTRATIVES:
        return None
    is_identity = bool(following) and following[0].startswith(_IDENTITY_WORDS)  # «той самий»
    noun = next(iter(following[is_identity:]), "")
    if noun.startswith(_OTHER_REFERENTS) or (is_identity and previous.startswith(_OTHER_REFERENTS)):
        return None
    if word in _PLURAL_PRONOUNS:
        return None if previous in _PARTY_PREPOSITIONS or noun.startswith(_PARTY_NUMERALS) else OfferRank.ALL
    return None if not is_identity and noun in _RELATIVE_PRONOUNS | _POSITION_PREPOSITIONS else OfferRank.SAME
