"""A question-answering model small enough to train in a test."""

from tiny_graph import import_table, write_questions
from tiny_model import write_encoder

from training.qa.loop import train_qa_model
from training.qa.run import QaTrainingConfig


def train_tiny(directory, kind="xlm-roberta", resume=False, **changes):
    """Leaves the index, the questions and the run in `directory`."""
    index, questions = import_table(directory), write_questions(directory / "questions.jsonl")
    quick = {"epochs": 3, "batch_size": 8, "learning_rate": 5e-3, "facts": 1}
    training_config = QaTrainingConfig(write_encoder(directory / "encoder", kind), **quick | changes)
    return train_qa_model(training_config, questions, index, directory / "run", resume), questions, index
