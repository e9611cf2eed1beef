import pytest
from tiny_graph import import_table

from nlu_engine.knowledge.answers import Basis
from nlu_engine.knowledge.graph_answerer import GraphAnswerer
from nlu_engine.knowledge.questions import Question

EDGES = """AtLocation,fish,river
AtLocation,fish,lake
IsA,fish,animal
NotCapableOf,fish,walk
CapableOf,fish,swim
Antonym,hot,cold
RelatedTo,hot,fire
PartOf,river,landscape
AtLocation,риба,річка
"""


@pytest.fixture(scope="module")
def answerer(tmp_path_factory):
    table = f"relation,start,end\n{EDGES}".replace(",", "\t")
    return GraphAnswerer(import_table(tmp_path_factory.mktemp("graph"), table))


@pytest.mark.parametrize(
    ("text", "choices", "expected"),
    [
        ("Where do fish live?", ("animal", "desk", "river"), "river"),
        ("What is a fish?", ("lake", "animal"), "animal"),
        ("Where do fish live?", ("wide desk", "wide river"), "wide river"),
        ("Where do fish live?", ("desk", "landscape"), "landscape"),
        ("What can fish do?", ("walk", "swim"), "swim"),
        ("What can't fish do?", ("swim", "walk"), "walk"),
        ("I do not know. Where do fish live?", ("desk", "river"), "river"),
        ("What is hot?", ("cold", "fire"), "fire"),
        ("What is the opposite of hot?", ("fire", "cold"), "cold"),
        ("Де шукати рибу?", ("у шафі", "у річці"), "у річці"),
        ("Where do cats live?", ("desk", "river"), None),
        ("Where do fish not live?", ("desk", "river"), None),
        ("Де не живе риба?", ("шафа", "річка"), None),
    ],
)
def test_the_graph_answers_only_from_evidence(answerer, text, choices, expected):
    best = answerer.rank_choices(Question(text, choices))[0]
    assert (None if best.basis is Basis.ABSTAINED else best.text) == expected
    assert bool(best.facts) == bool(expected)


def test_equal_evidence_is_an_abstention(answerer):
    options = answerer.rank_choices(Question("What about fish?", ("lake", "animal")))
    assert [(option.basis, option.confidence) for option in options] == [(Basis.ABSTAINED, 0.5)] * 2
