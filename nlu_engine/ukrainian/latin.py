"""Deciding, along a whole message, which Latin letters are meant and which stand for Cyrillic.

Alone, "z" may be a fare code, «з» in Latin letters or «я» in the wrong layout. People seldom change their way of
typing within a message, so the neighbours decide: this is a Viterbi search over the ways, with a cost for a change.
"""

import re
from itertools import accumulate

from nlu_engine.prediction import Token
from nlu_engine.ukrainian.characters import CYRILLIC
from nlu_engine.ukrainian.script_hypotheses import HYPOTHESIS_COUNT, build_hypotheses, build_neutral_hypotheses
from nlu_engine.ukrainian.spelling import shift_tokens

MAX_REPAIRED_LENGTH = 500  # Characters in Latin chunks. In a longer message, those in the middle stay as typed.

_CHUNK_OVERHEAD = 4  # A chunk costs as much as this many more characters.
_NOT_AS_TYPED = -2.0  # At the start of a message.
_CHANGE = -5.0

_LATIN = re.compile("[A-Za-z]")
_CHUNK = re.compile(r"\S+")
_LONE_I = re.compile(f"(?<![^\\s])i(?=\\s+[{CYRILLIC}])|(?<=[{CYRILLIC}] )i(?=\\s)")


def has_latin(text: str) -> bool:
    return _LATIN.search(text) is not None


def tokenize_with_latin(text: str) -> tuple[Token, ...]:
    text = _LONE_I.sub("і", text)  # Russian keyboards have no «і».
    chunks = list(_CHUNK.finditer(text))
    shouted = text.isupper()
    ends = list(accumulate((len(chunk[0]) + _CHUNK_OVERHEAD) * has_latin(chunk[0]) for chunk in chunks))
    hypotheses = [
        build_neutral_hypotheses(chunk[0])
        if MAX_REPAIRED_LENGTH / 2 < end < ends[-1] - MAX_REPAIRED_LENGTH / 2
        else build_hypotheses(chunk[0], shouted)
        for chunk, end in zip(chunks, ends, strict=True)
    ]

    totals = [0.0] + [_NOT_AS_TYPED] * (HYPOTHESIS_COUNT - 1)
    came_from = []
    for of_chunk in hypotheses:
        changed = max(totals) + _CHANGE
        leader = totals.index(max(totals))
        came_from.append([script_index if total >= changed else leader for script_index, total in enumerate(totals)])
        totals = [max(total, changed) + hypothesis.score for total, hypothesis in zip(totals, of_chunk, strict=True)]

    script_index = totals.index(max(totals))
    backwards = []
    for chunk, of_chunk, before in zip(reversed(chunks), reversed(hypotheses), reversed(came_from), strict=True):
        backwards.append(shift_tokens(of_chunk[script_index].words, chunk.start()))
        script_index = before[script_index]
    return tuple(word for words in reversed(backwards) for word in words)
