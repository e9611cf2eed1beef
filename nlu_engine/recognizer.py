"""Inference with an exported model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from common.errors import InputError
from nlu_engine.bundle import SHIPPED, TRANSITIONS_FILE, Manifest, build_corruption_error, read_manifest
from nlu_engine.context import Contexts, NluContext
from nlu_engine.decoder import Decoder
from nlu_engine.excerpts import select_words
from nlu_engine.labels import Logits
from nlu_engine.prediction import NluPrediction, Token
from nlu_engine.session import Device, Session, open_session
from nlu_engine.splitters import get_splitter, load_keywords
from nlu_engine.tokenizer import Tokenizer
from nlu_engine.windows import compute_logits, encode_text

MAX_TEXT_LENGTH = 4096  # Characters, as in a Telegram message.
# A longer text is predicted once, with only the aliases that need no tag. It bounds the CPU time of one message.
MAX_TWO_PASS_WORD_COUNT = 60


def check_length(text: str) -> None:
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f"the text is longer than {MAX_TEXT_LENGTH} characters")


class Recognizer:
    def __init__(self, bundle_directory: Path, manifest: Manifest, session: Session) -> None:
        labels = manifest.labels
        self.manifest = manifest
        self.provider = session.provider
        self.uses_context = bool(labels.context_features)
        self.replace_aliases: Callable[[NluPrediction], tuple[Token, ...]] | None = None  # See `aliases.Aliases`.
        self._session = session
        self._split = get_splitter(manifest.language)
        self._keywords = load_keywords(manifest.language)
        self._tokenizer = Tokenizer(bundle_directory)
        self._tag_count = len(labels.tags)
        transitions = np.fromfile(bundle_directory / TRANSITIONS_FILE, np.dtype("<f4"))
        ((_, probe),) = self.compute_logits([""])
        expected = (len(labels.intents) + len(labels.acts), sum(labels.word_head_sizes), (self._tag_count + 1) ** 2)
        if (len(probe.sentence), probe.words.shape[1], len(transitions)) != expected:
            raise build_corruption_error(bundle_directory, "its labels do not match its graph")
        self._decoder = Decoder(labels, transitions.reshape(self._tag_count + 1, -1), manifest.calibration)

    @classmethod
    def from_bundle(cls, bundle_directory: Path | None = None, device: Device = "auto") -> Self:
        """Open a bundle, by default the one in the package."""
        bundle_directory = bundle_directory or SHIPPED
        return cls(bundle_directory, read_manifest(bundle_directory), open_session(bundle_directory, device))

    def predict_text(self, text: str, context: NluContext | None = None) -> NluPrediction:
        """`context` has no effect unless `uses_context`."""
        return self.predict_batch([text], [context])[0]

    def predict_batch(self, texts: Sequence[str], contexts: Contexts | None = None) -> list[NluPrediction]:
        contexts = contexts or [None] * len(texts)
        results = zip(texts, self.compute_logits(texts, contexts), contexts, strict=True)
        return [
            self._apply_aliases(self._decoder.decode_logits(text, words, logits, context))
            for text, (words, logits), context in results
        ]

    def compute_logits(
        self, texts: Sequence[str], contexts: Contexts | None = None
    ) -> list[tuple[tuple[Token, ...], Logits]]:
        """Each text's words and uncalibrated logits."""
        for text in texts:
            check_length(text)
        words = list(map(self._select_words, texts))
        return list(zip(words, self._compute_word_logits(texts, words, contexts or [None] * len(texts)), strict=True))

    def _select_words(self, text: str) -> tuple[Token, ...]:
        words = select_words(self._split(text), self._tokenizer, self._keywords)
        if self.replace_aliases and len(words) > MAX_TWO_PASS_WORD_COUNT:
            return self.replace_aliases(NluPrediction(text, words, (), (), ()))
        return words

    def _compute_word_logits(
        self, texts: Sequence[str], words: Sequence[Sequence[Token]], contexts: Contexts
    ) -> list[Logits]:
        messages = zip(texts, words, contexts, strict=True)
        encoded = [encode_text(*message, self._tokenizer, self.manifest.labels) for message in messages]
        return compute_logits(encoded, self._tokenizer, self._session.compute_logits, self._tag_count)

    def _apply_aliases(self, prediction: NluPrediction) -> NluPrediction:
        """`prediction` decides which aliases stand for places. With any of those, the text is predicted again."""
        if not self.replace_aliases or len(prediction.words) > MAX_TWO_PASS_WORD_COUNT:
            return prediction
        if (words := self.replace_aliases(prediction)) == prediction.words:
            return prediction
        (logits,) = self._compute_word_logits([prediction.text], [words], [prediction.context])
        return self._decoder.decode_logits(prediction.text, words, logits, prediction.context)
