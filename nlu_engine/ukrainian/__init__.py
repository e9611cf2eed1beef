"""Reading Ukrainian as people type it. Training and serving both see a message through `read_words`."""

from nlu_engine.prediction import Token
from nlu_engine.ukrainian.characters import has_unusual_characters, restore_zeros, simplify_characters
from nlu_engine.ukrainian.latin import has_latin, tokenize_with_latin
from nlu_engine.ukrainian.spelling import tokenize_and_repair

__all__ = ["read_words"]


def read_words(text: str) -> tuple[Token, ...]:
    """Repaired lower-case words. `start` and `end` index the text as typed."""
    if not has_unusual_characters(text):
        return _tokenize_text(text)
    simple, starts, ends = simplify_characters(text)
    return tuple(Token(starts[word.start], ends[word.end - 1], word.text) for word in _tokenize_text(simple))


def _tokenize_text(text: str) -> tuple[Token, ...]:
    text = restore_zeros(text)
    return tokenize_with_latin(text) if has_latin(text) else tokenize_and_repair(text)
