"""A multiple-choice question, and its limits."""

from dataclasses import dataclass

from common.errors import InputError

MAX_CHOICE_COUNT = 10
MAX_QUESTION_LENGTH = 600
MAX_CHOICE_LENGTH = 200


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    choices: tuple[str, ...]
    concept: str = ""  # What the question is about, where a data set says so.
    answer: int | None = None

    def __post_init__(self) -> None:
        if not self.text.strip():
            raise InputError("the question is empty")
        if not 2 <= len(self.choices) <= MAX_CHOICE_COUNT:
            raise InputError(f"a question needs 2 to {MAX_CHOICE_COUNT} choices, and this one has {len(self.choices)}")
        if not all(choice.strip() for choice in self.choices):
            raise InputError("a choice is empty")
        if len(self.text) > MAX_QUESTION_LENGTH or max(map(len, self.choices)) > MAX_CHOICE_LENGTH:
            raise InputError(f"a question may have {MAX_QUESTION_LENGTH} characters, and a choice {MAX_CHOICE_LENGTH}")
