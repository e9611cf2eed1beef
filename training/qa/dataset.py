"""Splitting the training file into training and validation questions."""

import random
from pathlib import Path

from common.errors import InputError
from nlu_engine.knowledge.question_files import read_labelled_questions
from nlu_engine.knowledge.questions import Question


def split_questions(path: Path, held_out: int) -> tuple[list[Question], list[Question]]:
    """The same questions are held out whatever the seed, and at most a fifth of them."""
    questions = read_labelled_questions(path)
    random.Random(0).shuffle(questions)
    if not (count := min(held_out, len(questions) // 5)):
        raise InputError(f"training needs at least 5 questions, and {path} has {len(questions)}")
    return questions[:-count], questions[-count:]
