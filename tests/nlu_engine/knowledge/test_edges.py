import pytest

from nlu_engine.knowledge.edges import Edge


@pytest.mark.parametrize(
    ("relation", "start", "end", "expected"),
    [
        ("dbpedia/capital", "peru", "lima", "The capital of peru is lima."),
        ("dbpedia/capital", "перу", "ліма", "Перу має столицю: ліма."),
        ("dbpedia/genus", "lion", "panthera", "Lion belongs to the genus panthera."),
        ("dbpedia/influencedBy", "plato", "socrates", "Plato was influenced by socrates."),
        ("Unlisted", "tea", "cup", "Tea is related to cup."),
    ],
)
def test_edge_without_surface_text_uses_its_relation_template(relation, start, end, expected):
    assert Edge(relation, start, end, 1, "").sentence == expected
