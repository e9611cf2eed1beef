"""Fitting a multilingual SentencePiece vocabulary to one corpus."""

import base64
import json
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sentencepiece import SentencePieceProcessor
from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

from nlu_engine.tokenizer import HUB_FILE, SENTENCEPIECE_FILE
from training.fitting import load_hub_tokenizer

WORD_START = "▁"
SPECIAL_PIECES = ("<s>", "<pad>", "</s>", "<unk>")
ALPHABETS_END = "\u0530"  # Latin, Greek and Cyrillic lie below.


class Subword(NamedTuple):
    text: str
    score: float  # Log-probability.
    row: int  # In the encoder's embedding table.


def write_tokenizer(encoder: str, words: Counter[str], size: int, directory: Path) -> list[int] | None:
    """Save the encoder's tokenizer, trimmed if it is SentencePiece. Return the embedding rows left by trimming."""
    hub = load_hub_tokenizer(encoder)
    description = json.loads(hub.to_str())
    vocabulary = description["model"]["vocab"]
    if description["model"]["type"] != "Unigram" or tuple(text for text, _ in vocabulary[:4]) != SPECIAL_PIECES:
        (directory / SENTENCEPIECE_FILE).unlink(missing_ok=True)
        hub.save(str(directory / HUB_FILE))
        return None
    normalizer = description["normalizer"] or {}
    steps = normalizer.get("normalizers", [normalizer])
    character_map = base64.b64decode("".join(step.get("precompiled_charsmap") or "" for step in steps))
    pieces = _fold_case([Subword(text, score, row) for row, (text, score) in enumerate(vocabulary) if score < 0])
    whole = SentencePieceProcessor(model_proto=_serialize_model(pieces, character_map))
    used = {piece for word in words for piece in whole.encode(word, out_type=str)}
    kept = _rank_subwords(pieces, used, _find_main_script(words))[: size - len(SPECIAL_PIECES)]
    (directory / SENTENCEPIECE_FILE).write_bytes(_serialize_model(kept, character_map))
    return [*range(len(SPECIAL_PIECES)), *(piece.row for piece in kept)]


def _fold_case(pieces: Iterable[Subword]) -> list[Subword]:
    """Texts arrive in lower case, so «лондон» takes over what the encoder knows of «Лондон»."""
    spellings = defaultdict(list)
    for piece in pieces:
        lower = piece.text.lower()
        if lower == piece.text or lower.startswith(WORD_START):
            spellings[lower].append(piece)
    return [
        Subword(
            text,
            float(np.logaddexp.reduce([piece.score for piece in same])),
            max(same, key=lambda piece: piece.score).row,
        )
        for text, same in spellings.items()
    ]


def _rank_subwords(pieces: list[Subword], used: set[str], script: str) -> list[Subword]:
    """The corpus's own pieces, then single characters, then the commonest of its script, which new words need."""

    def get_priority(piece: Subword) -> tuple[bool, bool, bool, float]:
        letters = piece.text.removeprefix(WORD_START)
        is_character = len(piece.text) == 1 and piece.text < ALPHABETS_END
        in_script = letters.isdecimal() or _get_script(letters[:1]) == script
        return piece.text in used, is_character, in_script, piece.score

    return sorted(pieces, key=get_priority, reverse=True)


def _get_script(character: str) -> str:
    return unicodedata.name(character, "").partition(" ")[0] if character.isalpha() else ""


def _find_main_script(words: Counter[str]) -> str:
    return Counter(_get_script(word[0]) for word in words.elements()).most_common(1)[0][0]


def _serialize_model(pieces: list[Subword], character_map: bytes) -> bytes:
    model = ModelProto()
    kinds = ModelProto.SentencePiece
    for text in SPECIAL_PIECES:
        model.pieces.add(piece=text, type=kinds.UNKNOWN if text == "<unk>" else kinds.CONTROL)
    for piece in pieces:
        model.pieces.add(piece=piece.text, score=piece.score)
    model.normalizer_spec.precompiled_charsmap = character_map
    return bytes(model.SerializeToString())
