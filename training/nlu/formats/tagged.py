"""The format of ATIS and SNIPS: a directory of parallel files with words, their BIO tags and intents."""

import re
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from common.errors import InputError
from training.nlu.example import Example, SpanAnnotation
from training.nlu.formats.corpus import Corpus
from training.nlu.formats.lines import locate_errors, read_lines

TEXTS_FILE = "seq.in"
_WORD = re.compile(r"\S+")
_TAG = re.compile(r"O|([BI])-(.+)")


def read_tagged(directory: Path) -> Corpus:
    texts, tags, labels = files = [directory / name for name in (TEXTS_FILE, "seq.out", "label")]
    for file in files:
        if not file.is_file():
            raise InputError(f"{file}: no such file; {texts.name} needs {tags.name} and {labels.name} beside it")
    examples = []
    for number, row in enumerate(zip_longest(*map(read_lines, files), fillvalue=""), 1):
        text, tagging, label = cells = [cell.strip() for cell in row]
        if not any(cells):
            continue
        if not all(cells):
            raise InputError(f"{files[cells.index('')]}:{number}: empty or missing, unlike this line of the others")
        with locate_errors(f"{tags}:{number}"):
            marks = _parse_tags(text, tagging.split())
        intent = "+".join(part.removeprefix("atis_") for part in label.split("#"))
        examples.append(Example(text, intent, marks, source=f"{texts}:{number}"))
    return Corpus(examples)


def _parse_tags(text: str, tags: list[str]) -> tuple[SpanAnnotation, ...]:
    """As seqeval reads them: an I- tag that continues nothing begins a span."""
    words = list(_WORD.finditer(text))
    if len(words) != len(tags):
        raise ValueError(f"{len(tags)} tags for {len(words)} words")
    marks: list[SpanAnnotation] = []
    previous_slot = None
    for word, tag in zip(words, tags, strict=True):
        if not (parsed := _TAG.fullmatch(tag)):
            raise ValueError(f"«{tag}» is no tag; expected O, B-slot or I-slot")
        position, slot = parsed.groups()
        if position == "I" and slot == previous_slot:
            marks[-1] = replace(marks[-1], end=word.end())
        elif slot:
            marks.append(SpanAnnotation(word.start(), word.end(), slot))
        previous_slot = slot
    return tuple(marks)
