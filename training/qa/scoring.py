"""Accuracy, with bootstrap intervals."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nlu_engine.knowledge.questions import Question
from nlu_engine.labels import Floats

CorrectMask = NDArray[np.bool_]


def compute_correct_mask(questions: Sequence[Question], scores: Sequence[Floats]) -> CorrectMask:
    return np.array([logits.argmax() == question.answer for question, logits in zip(questions, scores, strict=True)])


def compute_accuracy(is_correct: CorrectMask) -> float:
    return round(100 * float(is_correct.mean()), 1)
