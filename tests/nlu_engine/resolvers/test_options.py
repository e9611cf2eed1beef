from phrase_tables import parametrize_phrases

from nlu_engine.grammars.options import is_for_all, is_nonstop_requested, is_one_way, parse_cabin, parse_sort
from nlu_engine.resolvers.offers import parse_offer


@parametrize_phrases("cabins")
def test_cabin(text, expected):
    assert str(parse_cabin(text)) == expected


@parametrize_phrases("sorts")
def test_sort(text, expected):
    assert str(parse_sort(text)) == expected


@parametrize_phrases("offers")
def test_offer(text, expected):
    assert str(parse_offer(text)) == expected


@parametrize_phrases("nonstop")
def test_nonstop(text, expected):
    assert str(is_nonstop_requested(text)) == expected


@parametrize_phrases("one_way")
def test_one_way(text, expected):
    assert str(is_one_way(text)) == expected


@parametrize_phrases("for_all")
def test_for_all(text, expected):
    assert str(is_for_all(text)) == expected
