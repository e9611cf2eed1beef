"""Word vectors from pretrained models, which the encoder starts from."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize
from transformers import AutoModel

from common.files import replace_atomically
from nlu_engine.ukrainian.lexicon import load_lexicon
from training.fitting import load_hub_tokenizer, split_chunks

STATIC_TEACHER = "minishlab/potion-multilingual-128M"
TRANSFORMER_TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TRANSFORMER_COMPONENT_COUNT = 256
BATCH_SIZE = 256
CYRILLIC_WORD = re.compile("[а-яіїєґё']+")
MIN_TEACHER_WORD_LENGTH = 5  # Shorter tokens are mostly parts of words.

type EncodeWords = Callable[[Sequence[str]], Tensor]


def list_general_words() -> set[str]:
    """The lexicon's Cyrillic words, and the static teacher's whose trigrams all occur in those."""
    words = set(filter(CYRILLIC_WORD.fullmatch, load_lexicon().counts))
    trigrams = set().union(*map(_list_trigrams, words))
    tokens = (token[1:] for token in _load_static_tokenizer().get_vocab() if token.startswith("▁"))
    return words | {
        word for word in tokens if len(word) >= MIN_TEACHER_WORD_LENGTH and _list_trigrams(word) <= trigrams
    }


def compute_word_targets(words: Sequence[str], dimension: int, cache_directory: Path) -> Tensor:
    """A row for each of `words`. Both teachers give its direction, and the static one its weight, as its norm."""
    static = _encode_cached(words, _encode_static, cache_directory / "static_teacher.pt")
    contextual = _encode_cached(words, _encode_transformer, cache_directory / "transformer_teacher.pt")
    # Half whitening keeps a few dominant directions from deciding every cosine.
    contextual = _project_on_components(contextual - contextual.mean(0), TRANSFORMER_COMPONENT_COUNT, whitening=0.5)
    directions = _project_on_components(torch.cat([normalize(static), normalize(contextual)], 1), dimension)
    weights = static.norm(dim=1, keepdim=True)
    targets: Tensor = normalize(directions) * weights / weights.median()
    return targets


def _list_trigrams(word: str) -> set[str]:
    return {f"<{word}>"[start : start + 3] for start in range(len(word))}


def _load_static_tokenizer() -> Tokenizer:
    return Tokenizer.from_file(hf_hub_download(STATIC_TEACHER, "tokenizer.json"))


def _project_on_components(vectors: Tensor, count: int, whitening: float = 0) -> Tensor:
    variances, components = torch.linalg.eigh(vectors.T @ vectors)
    projected: Tensor = vectors @ components[:, -count:] / variances[-count:] ** (whitening / 2)
    return projected


def _encode_cached(words: Sequence[str], encode_words: EncodeWords, file: Path) -> Tensor:
    known, vectors = torch.load(file) if file.exists() else ([], torch.empty(0))
    if missing := sorted(set(words) - set(known)):
        known, vectors = known + missing, torch.cat([vectors, encode_words(missing)])
        with replace_atomically(file) as staged_file:
            torch.save((known, vectors), staged_file)
    rows = {word: row for row, word in enumerate(known)}
    selected: Tensor = vectors[[rows[word] for word in words]]
    return selected


def _encode_static(words: Sequence[str]) -> Tensor:
    tokenizer = _load_static_tokenizer()
    table = load_file(hf_hub_download(STATIC_TEACHER, "model.safetensors"))["embeddings"]
    token_ids = [tokenizer.encode(word, add_special_tokens=False).ids for word in words]
    counts = torch.tensor([len(ids) for ids in token_ids])
    sums = embedding_bag(
        torch.tensor([i for ids in token_ids for i in ids]), table, counts.cumsum(0) - counts, mode="sum"
    )
    return sums / counts.clamp(min=1)[:, None] ** 0.25  # A word of many subwords is not that much more important.


@torch.no_grad()
def _encode_transformer(words: Sequence[str]) -> Tensor:
    tokenizer, model = load_hub_tokenizer(TRANSFORMER_TEACHER), AutoModel.from_pretrained(TRANSFORMER_TEACHER)
    token_ids = [tokenizer.encode(word).ids for word in words]
    vectors = torch.empty(len(words), model.config.hidden_size)
    rows = sorted(range(len(words)), key=lambda row: len(token_ids[row]))
    for _, equal_length_rows in groupby(rows, key=lambda row: len(token_ids[row])):
        for batch in split_chunks(list(equal_length_rows), BATCH_SIZE):
            vectors[batch] = model(torch.tensor([token_ids[row] for row in batch])).last_hidden_state.mean(1)
    return vectors
