"""Reading a labelled corpus from disk: our TSV, seq.in/seq.out/label directories, or Rasa NLU YAML."""

import random
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from common.errors import InputError
from training.nlu.formats.corpus import Corpus
from training.nlu.formats.rasa import read_rasa
from training.nlu.formats.tagged import TEXTS_FILE, read_tagged
from training.nlu.formats.tsv import read_tsv

__all__ = ["LABELS_FILE", "Corpus", "load_corpus", "read_corpus"]

LABELS_FILE = "labels.yaml"
_READERS = {".tsv": read_tsv, ".yml": read_rasa, ".yaml": read_rasa}
_SPLIT_NAMES = {"train": ("train",), "dev": ("dev", "valid"), "test": ("test",)}
_DEV_EVERY = 10


def load_corpus(path: Path) -> Corpus:
    """Like `read_corpus`, but where there is no dev split, train gives up a tenth, always the same."""
    corpus = read_corpus(path)
    if corpus.dev:
        return corpus
    by_label = defaultdict(list)
    for example in random.Random(0).sample(corpus.train, len(corpus.train)):
        by_label[example.intent, example.act].append(example)
    # Every label keeps an example to learn from.
    spare = [example for examples in by_label.values() for example in examples[1:]]
    held_out = {example.text for example in spare[::_DEV_EVERY]}
    train = [example for example in corpus.train if example.text not in held_out]
    if not held_out or not train:
        raise InputError(f"{path}: too few examples to train on; give at least two different ones for an intent")
    return replace(corpus, train=train, dev=[example for example in corpus.train if example.text in held_out])


def read_corpus(path: Path) -> Corpus:
    """Read a file or a directory, in which `train`, `dev` and `test` are the splits; without them, all is train."""
    if not path.exists():
        raise InputError(f"{path}: no such file or directory")
    entries = sorted(path.iterdir()) if path.is_dir() else []
    splits = {
        split: [entry for entry in entries if entry.stem.lower() in names and _is_readable(entry)]
        for split, names in _SPLIT_NAMES.items()
    }
    if not any(splits.values()):
        splits["train"] = [path]
    train, dev, test = (_merge_corpora([_read_path(entry) for entry in of_split]) for of_split in splits.values())
    if not train.train:
        raise InputError(f"{path}: no training examples; expected .tsv, .yml or {TEXTS_FILE} files, here or in train/")
    return replace(train, dev=dev.train, test=test.train, ignored=train.ignored + dev.ignored + test.ignored)


def _read_path(path: Path) -> Corpus:
    if (path / TEXTS_FILE).is_file():
        return read_tagged(path)
    if path.is_dir():
        inside = [entry for entry in sorted(path.iterdir()) if entry.name[0] != "." and entry.name != LABELS_FILE]
        return _merge_corpora(
            [_read_path(entry) if _is_readable(entry) else Corpus(ignored=[str(entry)]) for entry in inside]
        )
    if not _is_readable(path):
        raise InputError(f"{path}: expected a .tsv or .yml file, or a directory")
    return _READERS[path.suffix.lower()](path)


def _is_readable(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in _READERS


def _merge_corpora(parts: list[Corpus]) -> Corpus:
    whole = Corpus()
    for part in parts:
        whole.train.extend(part.train)
        whole.synonyms.update(part.synonyms)
        whole.ignored.extend(part.ignored)
        for slot, values in part.lookups.items():
            whole.lookups.setdefault(slot, []).extend(values)
    return whole
