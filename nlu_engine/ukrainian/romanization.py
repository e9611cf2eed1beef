"""Ukrainian in Latin letters, by any of the official, Polish-like and home-made spellings, back to Cyrillic."""

import re
from heapq import nlargest

from nlu_engine.ukrainian.lexicon import UNLISTED, drop_unspoken, load_lexicon, read_data

_ROWS = (line.split("\t") for line in read_data("romanization.tsv").splitlines()[1:])
_READINGS = {latin: [(letters, drop_unspoken(letters)) for letters in cyrillic.split()] for latin, cyrillic in _ROWS}
_MAX_GROUP_LENGTH = max(map(len, _READINGS))
_RARER_READING = -1.0  # For each step down the list of readings, and for a dropped soft sign.
_BROKEN_GROUP = -1.5  # For each letter left out of a group, since "sh" is far more often ш than сг.
_BEAM = 2
_STRETCHED = re.compile(r"(.)\1{2,}")

Step = tuple[int, str, str, float]  # Where it ends, its letters, those of them that are spoken, and its score.


def transliterate_word(word: str) -> tuple[str, float] | None:
    """The likeliest reading of a lower-case word and its score; None if it has letters that no spelling uses."""
    word = _STRETCHED.sub(r"\1", word)
    steps = [_list_steps(word, start) for start in range(len(word))]
    best = max(_search_lexicon(steps), default=None) or max(_search_trigrams(steps), default=None)
    return (best[1], best[0]) if best else None


def _list_steps(word: str, start: int) -> list[Step]:
    groups = range(start + 1, min(start + _MAX_GROUP_LENGTH, len(word)) + 1)
    found = [(end, hypotheses) for end in groups if (hypotheses := _READINGS.get(word[start:end]))]
    return [
        (end, letters, spoken, rank * _RARER_READING + (found[-1][0] - end) * _BROKEN_GROUP)
        for end, hypotheses in found
        for rank, (letters, spoken) in enumerate(hypotheses)
    ]


def _search_lexicon(steps: list[list[Step]]) -> list[tuple[float, str]]:
    """Follow only the readings that some listed word begins with. Latin spellings drop soft signs and apostrophes."""
    lexicon = load_lexicon()
    paths: list[dict[str, float]] = [{"": 0.0}, *({} for _ in steps)]
    for begun, choices in zip(paths, steps, strict=False):
        for before, so_far in begun.items():
            for end, _, spoken, score in choices:
                if lexicon.has_sound_prefix(longer := before + spoken):
                    paths[end][longer] = max(so_far + score, paths[end].get(longer, so_far + score))
    return [
        (score + lexicon.score_word(word) + (word != spoken) * _RARER_READING, word)
        for spoken, score in paths[-1].items()
        for word in lexicon.find_by_sound(spoken)
    ]


def _search_trigrams(steps: list[list[Step]]) -> list[tuple[float, str]]:
    """Choose among the readings of each letter by how Ukrainian the result looks."""
    score_letters = load_lexicon().score_letters
    paths: list[list[tuple[float, str]]] = [[(UNLISTED, "  ")], *([] for _ in steps)]
    for begun, choices in zip(paths, steps, strict=False):
        for so_far, before in nlargest(_BEAM, begun):
            for end, letters, _, score in choices:
                paths[end].append((so_far + score + score_letters(before, letters), before + letters))
    return [(score + score_letters(word, " "), word.strip()) for score, word in paths[-1]]
