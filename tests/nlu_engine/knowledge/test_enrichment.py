import csv

import pytest
from tiny_graph import import_table

from nlu_engine.knowledge.edges import TEMPLATES_FILE
from nlu_engine.knowledge.enrichment import build_context
from nlu_engine.knowledge.evidence import Method
from nlu_engine.knowledge.questions import Question

TEXT, CHOICES = "Where do people go when buying food, such as fishes?", ("river", "market", "aquarium", "hive")


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return import_table(tmp_path_factory.mktemp("graph"))


@pytest.mark.parametrize("concept", ["Fish", ""])
def test_the_papers_method_words_the_edges_from_the_concept_to_the_choices(index, concept):
    context = build_context(Question(TEXT, CHOICES, concept), index, Method.PAPER)
    assert context.shared == ("Fish is found at river.", "You can buy a fish at the market.")


def test_the_control_flags_links_in_either_direction_and_says_nothing(index):
    context = build_context(Question(TEXT, CHOICES, "fish"), index, Method.FLAGS)
    assert [evidence.support.linked for evidence in context.choices] == [1, 1, 1, 0]
    assert context.sentences == []


def test_each_choice_gets_its_own_facts_with_the_telling_one_first(index):
    context = build_context(Question(TEXT, CHOICES), index, Method.RANKED)
    assert [evidence.facts for evidence in context.choices] == [
        ("Fish is found at river.",),
        ("Market is used for buy food.", "You can buy a fish at the market."),
        ("Aquarium has fish.",),
        (),
    ]
    assert [evidence.support.other_concepts > 0 for evidence in context.choices] == [False, True, False, False]


def test_our_method_reads_neither_the_stated_concept_nor_the_answer(index):
    labelled = Question(TEXT, CHOICES, "bee", answer=3)
    assert build_context(labelled, index, Method.RANKED) == build_context(Question(TEXT, CHOICES), index, Method.RANKED)


def test_a_choice_without_an_edge_gets_a_path_or_the_edges_of_its_words(index):
    context = build_context(Question("Where is honey made?", ("hive", "a busy bee")), index, Method.RANKED)
    assert context.sentences == ["Honey is created by bee. Bee is found at hive.", "Honey is created by bee."]


def test_inflected_ukrainian_finds_its_facts(index):
    context = build_context(Question("Де шукати рибу?", ("у річці", "у шафі")), index, Method.RANKED)
    assert context.sentences == ["Річка — це місце, де буває риба."]


def test_every_template_names_both_ends_in_both_languages():
    rows = list(csv.reader(TEMPLATES_FILE.read_text("utf-8").splitlines(), delimiter="\t"))[1:]
    assert {(len(row), "{0}" in text, "{1}" in text) for row in rows for text in row[1:]} == {(3, True, True)}
