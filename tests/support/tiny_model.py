"""A toy corpus and encoders small enough to train in a test, with no download."""

import math
import random
import string
from collections import Counter
from itertools import permutations

import pytest

for package in ("torch", "transformers", "torchcrf", "onnx", "matplotlib"):
    pytest.importorskip(package, reason=f"{package} is not installed: pip install '.[train]'")

import torch  # noqa: E402
from tokenizers import Tokenizer, models, pre_tokenizers, processors  # noqa: E402
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast  # noqa: E402

from training.nlu.config import TrainingConfig  # noqa: E402

torch.set_num_threads(1)

STATIONS = ("oslo", "rome", "lviv", "paris", "new york")
FRAMES = (
    "route\tgo from [{}](from.station) to [{}](to.station)",
    "route\tto [{}](to.station) from [{}](from.station) please",
    "price\thow much is it from [{}](from.station) to [{}](to.station)",
    "none\tno, not [{}](!station) but [{}](station)\tno",
)
LINES = [frame.format(*pair) for pair in permutations(STATIONS, 2) for frame in FRAMES]
random.Random(0).shuffle(LINES)
SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]


def write_corpus(directory):
    for split, lines in {"train": LINES[:64], "dev": LINES[64:72], "test": LINES[72:]}.items():
        (directory / split).mkdir(parents=True)
        (directory / split / "requests.tsv").write_text("\n".join(lines) + "\n", "utf-8")
    return directory


def write_encoder(directory, kind="xlm-roberta"):
    """XLM-R comes with a SentencePiece vocabulary, and BERT with WordPiece."""
    words = Counter(" ".join([*STATIONS, "go from to please how much is it no not but"]).split())
    if kind == "bert":
        pieces = [*SPECIAL, *words, *string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)]
        tokenizer = Tokenizer(models.WordPiece({piece: row for row, piece in enumerate(pieces)}, unk_token="<unk>"))
        tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    else:
        pieces = [(piece, 0.0) for piece in SPECIAL]
        pieces += [(f"▁{word.title() if word in STATIONS else word}", -math.log(50)) for word in words]
        pieces += [(character, -9.0) for character in f"▁,{string.ascii_lowercase}"]
        pieces += [("▁東京", -3.0), ("▁bern", -8.0), ("▁bergen", -12.0)]
        tokenizer = Tokenizer(models.Unigram(pieces, unk_id=3))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(directory)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, vocab_size=len(pieces), pad_token_id=1, initializer_range=0.1, **sizes)
    AutoModel.from_config(config).save_pretrained(directory)
    return str(directory)


def create_tiny_config(encoder, **changes):
    quick = {"epochs": 12, "batch_size": 8, "learning_rate": 5e-3, "head_learning_rate": 1e-2, "dropout": 0.0}
    return TrainingConfig(encoder=encoder, **quick | {"augment": False} | changes)
