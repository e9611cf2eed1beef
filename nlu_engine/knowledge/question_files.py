"""Reading questions from JSON lines or a JSON array, nested as in CommonsenseQA or flat."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from common.errors import InputError
from nlu_engine.knowledge.questions import Question
from nlu_engine.knowledge.text_lines import MAX_LINE_LENGTH, iterate_numbered_lines, open_text

MAX_ARRAY_LENGTH = 100_000_000  # Characters. An array is read whole, while lines are streamed.


class _Choice(Struct):
    text: str
    label: str | int | None = None


class _ChoiceColumns(Struct):
    """Choices as Hugging Face datasets store them."""

    text: list[str]
    label: list[str | int | None]


class _Body(Struct):
    stem: str
    choices: list[_Choice | str] | _ChoiceColumns = []
    question_concept: str | None = None


class _Record(Struct):
    question: _Body | str
    choices: list[_Choice | str] | _ChoiceColumns = []
    question_concept: str | None = None
    answer_key: str | int | None = field(default=None, name="answerKey")


def read_records(path: Path, requires_answer: bool = False) -> Iterator[tuple[dict[str, Any], Question]]:
    """Each record as it was written, with its question."""
    for location, text in _iterate_json_texts(path):
        try:
            record = msgspec.json.decode(text)
            question = _build_question(msgspec.convert(record, _Record), requires_answer)
        except (msgspec.DecodeError, InputError) as error:
            raise InputError(f"{path}, {location}: {error}") from None
        yield record, question


def read_labelled_questions(path: Path) -> list[Question]:
    if not (questions := [question for _, question in read_records(path, requires_answer=True)]):
        raise InputError(f"{path} has no questions")
    return questions


def _iterate_json_texts(path: Path) -> Iterator[tuple[str, str | Raw]]:
    with open_text(path) as (text, _):
        start = text.read(MAX_LINE_LENGTH)
        array = start + text.read(MAX_ARRAY_LENGTH) if start.lstrip().startswith("[") else None
    if array is None:
        return ((f"line {number}", line) for number, line in iterate_numbered_lines(path))
    if len(array) > MAX_ARRAY_LENGTH:
        raise InputError(f"{path} is an array of over {MAX_ARRAY_LENGTH:,} characters: save one question on each line")
    try:
        return ((f"item {number}", item) for number, item in enumerate(msgspec.json.decode(array, type=list[Raw]), 1))
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is not a valid JSON array: {error}") from None


def _build_question(record: _Record, requires_answer: bool) -> Question:
    body = record.question
    if isinstance(body, str):
        body = _Body(body, record.choices, record.question_concept)
    if isinstance(body.choices, _ChoiceColumns):
        if len(body.choices.text) != len(body.choices.label):
            raise InputError("`choices.text` and `choices.label` differ in length")
        choices = list(map(_Choice, body.choices.text, body.choices.label, strict=True))
    else:
        choices = [_Choice(choice) if isinstance(choice, str) else choice for choice in body.choices]
    labels = [str(choice.text if choice.label is None else choice.label) for choice in choices]
    answer = labels.index(key) if (key := str(record.answer_key)) in labels and record.answer_key is not None else None
    question = Question(
        body.stem, tuple(choice.text.strip() for choice in choices), body.question_concept or "", answer
    )
    if requires_answer and answer is None:
        raise InputError(f"`answerKey` must be one of the labels {', '.join(labels)}")
    return question
