"""The paraphrase groups in `data/`, and their splits."""

import csv
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from msgspec import Struct

from common.yaml_files import read_yaml
from nlu_engine.frame import Act
from training.nlu.dataset import PACKAGED_CORPUS
from training.nlu.formats import read_corpus

DATA_DIRECTORY = Path(__file__).parent / "data"
EXAMPLE_COUNT = 2  # The first questions of a group, which are worded like an agency's examples.
HELD_OUT_TOPIC_SHARE = 0.5
UNSEEN_TOPIC_SHARE = 0.3  # Of the held-out topics. The others keep half of their questions in training.
# No agency's entry answers a message of the NLU corpus that has only these acts.
DIALOGUE_ACTS = frozenset(
    {Act.VALUE, Act.CHOOSE, Act.YES, Act.NO, Act.REMARK, Act.GREET, Act.THANK, Act.PAUSE}
    | {Act.UNDO, Act.SWAP, Act.START_OVER, Act.MORE, Act.ASK_DEPARTURE, Act.ASK_ARRIVAL}
)
TRIP_INTENTS = frozenset({"flight", "airfare"})


class Group(Struct, frozen=True):
    topic: str
    family: str  # Topics of one family are near misses of each other.
    questions: list[str]


class GroupFile(Struct, frozen=True):
    groups: list[Group] = []
    unrelated: list[str] = []


@dataclass(frozen=True)
class Topic:
    name: str
    family: str
    questions: list[str]
    keywords: str
    answer: str
    phrases: list[str]  # Fragments of questions.
    is_unseen: bool = False  # The encoder of its split was trained on none of its texts.

    @property
    def texts(self) -> list[str]:
        return [*self.questions, *self.phrases, *filter(None, [self.answer])]


@dataclass(frozen=True)
class FaqDataset:
    topics: list[Topic]
    synonyms: list[list[str]]
    unrelated: list[str]  # Messages on other subjects.
    dialogue_turns: list[str]  # Trip requests and answers to the bot's prompts.

    def list_texts(self) -> list[str]:
        groups = [*(topic.texts for topic in self.topics), *self.synonyms, self.unrelated]
        return [text for group in groups for text in group]


def load_dataset(directory: Path = DATA_DIRECTORY, corpus: Path = PACKAGED_CORPUS) -> FaqDataset:
    """Groups with the same topic are merged."""
    with (directory / "answers.tsv").open(encoding="utf-8", newline="") as file:
        rows = {row["topic"]: row for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)}
    files = [read_yaml(path, GroupFile) for path in sorted((directory / "groups").glob("*.yaml"))]
    topics: dict[str, Topic] = {}
    for group in (group for file in files for group in file.groups):
        row = rows[group.topic]
        topic = Topic(group.topic, group.family, [], row["keywords"], row["answer"], row["phrases"].split("; "))
        topics.setdefault(group.topic, topic).questions.extend(group.questions)
    lines = (directory / "synonyms.txt").read_text("utf-8").splitlines()
    return FaqDataset(
        topics=list(topics.values()),
        synonyms=[line.split(", ") for line in lines if not line.startswith("#")],
        unrelated=[text for file in files for text in file.unrelated],
        dialogue_turns=[
            example.text
            for example in read_corpus(corpus).train
            if example.acts <= DIALOGUE_ACTS or example.intent in TRIP_INTENTS
        ],
    )


def split_dataset(dataset: FaqDataset, rng: Random) -> tuple[FaqDataset, FaqDataset]:
    """The encoder's training data, and held-out data that shares no question or answer with it."""
    training, held_out = [], []
    for topic in dataset.topics:
        if rng.random() > HELD_OUT_TOPIC_SHARE:
            training.append(topic)
        elif rng.random() < UNSEEN_TOPIC_SHARE:
            held_out.append(replace(topic, is_unseen=True))
        else:
            kept, queries = _split_in_half(topic.questions[EXAMPLE_COUNT:], rng)
            training.append(replace(topic, questions=kept, answer=""))
            queries = [text for text in queries if text not in training[-1].texts]
            held_out.append(replace(topic, questions=topic.questions[:EXAMPLE_COUNT] + queries))
    unrelated, turns = _split_in_half(dataset.unrelated, rng), _split_in_half(dataset.dialogue_turns, rng)
    return FaqDataset(training, dataset.synonyms, unrelated[0], turns[0]), FaqDataset(
        held_out, [], unrelated[1], turns[1]
    )


def _split_in_half(texts: list[str], rng: Random) -> tuple[list[str], list[str]]:
    shuffled = rng.sample(texts, len(texts))
    return shuffled[::2], shuffled[1::2]
