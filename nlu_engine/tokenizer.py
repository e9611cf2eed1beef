"""Cutting words into the encoder's pieces, the same way in training and serving."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from sentencepiece import SentencePieceProcessor

SENTENCEPIECE_FILE = "tokenizer.model"
HUB_FILE = "tokenizer.json"
MAX_WORD_SUBWORD_COUNT = 12  # A longer word is read by its two ends.


class Tokenizer:
    """Reads whichever of the two files a directory holds. SentencePiece is the light one, and the one that ships."""

    def __init__(self, directory: Path) -> None:
        self.file = directory / SENTENCEPIECE_FILE
        self._encode: Callable[[str], list[int]]
        if self.file.exists():
            processor = SentencePieceProcessor(model_proto=self.file.read_bytes())
            self._encode = processor.encode
            self.bos_id: int = processor.bos_id()
            self.eos_id: int = processor.eos_id()
        else:
            import tokenizers  # Comes with the `ask` and `train` extras.

            self.file = directory / HUB_FILE
            hub = tokenizers.Tokenizer.from_file(str(self.file))
            self._encode = lambda word: hub.encode(f" {word}", add_special_tokens=False).ids
            self.bos_id, self.eos_id = hub.encode("").ids
        self.get_token_ids = lru_cache(maxsize=8192)(self._encode_word)

    def _encode_word(self, word: str) -> tuple[int, ...]:
        # Half of a surrogate pair is not UTF-8, and an invisible character has no pieces, yet every word needs one.
        pieces = self._encode(word.encode(errors="replace").decode()) or self._encode(".")
        if len(pieces) > MAX_WORD_SUBWORD_COUNT:
            del pieces[MAX_WORD_SUBWORD_COUNT // 2 : -MAX_WORD_SUBWORD_COUNT // 2]
        return tuple(pieces)
