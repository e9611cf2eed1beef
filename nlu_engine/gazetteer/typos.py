"""A weighted edit distance between folded spellings, from keyboard adjacency and phonetic similarity."""

from itertools import pairwise, permutations

SLIGHT, LIKELY, UNLIKELY = 1, 2, 3  # The cost of one edit.
WRONG_INITIAL = 1  # People seldom miss the first letter, and names that rhyme are many.
RARE_NAME = 1  # A word near an unpopular name is more likely another word.

# The shorter a word, the more real words lie one edit away.
_ALLOWED_BY_LENGTH = (0, 0, 0, 0, 1, 2, 3, 3, 4, 5, 5, 6)

_KEYBOARD_ROWS = ("ицукенгшщзхи", "фивапролдже", "ячсмитбю")  # ЙЦУКЕН, folded.
_NEIGHBOURS = {a + b for row in _KEYBOARD_ROWS for pair in pairwise(row) for a, b in permutations(pair)}
_ALIKE = {
    LIKELY: ("ао", "ои", "сз", "сц", "кц", "шж", "шч", "дт", "бп", "вф", "гк", "ву", "мн", "тф"),
    SLIGHT: ("еи", "гх", "шщ", "ая", "ую"),
}
_SUBSTITUTIONS = dict.fromkeys(_NEIGHBOURS, LIKELY) | {
    a + b: cost for cost, pairs in _ALIKE.items() for pair in pairs for a, b in permutations(pair)
}


def get_max_cost(length: int) -> int:
    return _ALLOWED_BY_LENGTH[min(length, len(_ALLOWED_BY_LENGTH) - 1)]


def compute_typo_cost(typed: str, name: str, edits: int) -> float:
    """The minimum cost of turning `name` into `typed` in at most `edits` edits; infinite when impossible."""
    keeps_initial = typed[0] == name[0] or typed[:2] == name[:2][::-1]
    return _compute_edit_cost(typed, name, 0, 0, edits) + (0 if keeps_initial else WRONG_INITIAL)


def _compute_edit_cost(typed: str, name: str, i: int, j: int, edits: int) -> float:
    while i < len(typed) and j < len(name) and typed[i] == name[j]:
        i, j = i + 1, j + 1
    if i >= len(typed) and j >= len(name):
        return 0
    if not edits:
        return float("inf")
    typed_letter, expected_letter, before = typed[i : i + 1], name[j : j + 1], typed[i - 1 : i]
    is_adjacent_key = typed_letter + before in _NEIGHBOURS or typed[i : i + 2] in _NEIGHBOURS
    options = [  # A wrong, an extra and a missing letter: how many each side uses up, and the cost.
        (1, 1, _SUBSTITUTIONS.get(typed_letter + expected_letter, UNLIKELY)),
        (1, 0, SLIGHT if typed_letter == before else LIKELY if is_adjacent_key else UNLIKELY),
        (0, 1, SLIGHT if expected_letter == before else LIKELY),
    ]
    if typed[i : i + 2] == name[j : j + 2][::-1]:
        options.append((2, 2, LIKELY))
    return min(cost + _compute_edit_cost(typed, name, i + di, j + dj, edits - 1) for di, dj, cost in options)
