"""Commands for labelled corpora."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from common.errors import InputError
from leleka.nlu import CORPUS_HELP


def check_corpus_files(corpus: Annotated[Path | None, Argument(help=CORPUS_HELP)] = None) -> None:
    """Report bad labels, duplicates and leaks between the splits of a corpus, by file and line."""
    from training.nlu.checker import check_corpus
    from training.nlu.dataset import PACKAGED_CORPUS

    splits, issues = check_corpus(corpus or PACKAGED_CORPUS)
    for line in (*(f"Ignored: {note}" for note in splits.ignored), *issues):
        typer.echo(line)
    typer.echo(f"{len(splits.train)} train, {len(splits.dev)} dev and {len(splits.test)} test examples")
    if counts := Counter(issue.kind for issue in issues):
        raise InputError("faults in the corpus: " + ", ".join(f"{kind} {count}" for kind, count in counts.items()))


def train_words() -> None:
    """Rebuild the word list of the Ukrainian spelling repairs from our training split and the gazetteer."""
    from nlu_engine.ukrainian.lexicon import WORDS_FILE
    from training.nlu.dataset import PACKAGED_CORPUS
    from training.nlu.formats import read_corpus
    from training.nlu.word_list import derive_word_list

    table = derive_word_list(read_corpus(PACKAGED_CORPUS).train)
    WORDS_FILE.write_text(table, encoding="utf-8", newline="\n")
    typer.echo(f"Wrote {len(table.splitlines()) - 1} words to {WORDS_FILE}")
