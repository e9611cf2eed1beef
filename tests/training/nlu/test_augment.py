import random
import re
from collections import Counter

import pytest

from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.ukrainian import read_words
from nlu_engine.words import split_words
from training.nlu.augment import Augmenter
from training.nlu.augment.framing import Framer
from training.nlu.augment.places import PlaceSwapper
from training.nlu.augment.surface import scramble_words
from training.nlu.augment.values import reword_values
from training.nlu.dataset import PACKAGED_CORPUS, TrainingDataset
from training.nlu.example import Example
from training.nlu.formats import Corpus, read_corpus
from training.nlu.segments import TextSegment, join_segments, split_example

PLACE_KIND = re.compile("city_name|airport_name|airport_code|state_name")


def build_example(*parts, intent="flight", act="inform"):
    segments = [TextSegment(part) if isinstance(part, str) else TextSegment(*part) for part in parts]
    return join_segments(segments, Example("", intent, act=act))


def get_roles(example):
    return [(PLACE_KIND.sub("place", mark.slot), mark.polarity) for mark in example.marks]


@pytest.fixture(scope="module")
def train():
    """A sample of the single messages. test_dialogue_augmentation.py covers dialogue turns."""
    return [example for example in read_corpus(PACKAGED_CORPUS).train if not example.context][::4]


@pytest.fixture(scope="module")
def pairs(train):
    augmenter, rng = Augmenter(train, ukrainian=True), random.Random(0)
    return [(original, augmenter.augment_example(original, rng)) for original in train]


def test_every_varied_example_keeps_its_labels(train, pairs):
    slots = {mark.slot for original in train for mark in original.marks}
    for original, varied in pairs:
        kept, added = get_roles(varied)[: len(original.marks)], get_roles(varied)[len(original.marks) :]
        assert (varied.intent, varied.act, kept) == (original.intent, original.act, get_roles(original))
        assert not {slot for slot, _ in added} & {slot for slot, _ in kept}
        assert not added or original.act == "inform"
        assert {mark.slot for mark in varied.marks} <= slots


def test_every_varied_span_is_whole_words(pairs):
    assert [varied for _, varied in pairs if varied.find_misaligned_spans(read_words(varied.text))] == []
    assert all(read_words(varied.text) for _, varied in pairs)


def test_a_good_share_is_left_untouched(pairs):
    assert 0.2 < sum(original == varied for original, varied in pairs) / len(pairs) < 0.6


def test_the_same_seed_gives_the_same_variations(train, pairs):
    augmenter, rng = Augmenter(train, ukrainian=True), random.Random(0)
    assert [augmenter.augment_example(original, rng) for original in train[:300]] == [
        varied for _, varied in pairs[:300]
    ]


@pytest.mark.parametrize(
    ("before", "name", "case"),
    [("", "Рим", "name"), ("до ", "Осло", "genitive"), ("у ", "Прагу", "accusative"), ("в ", "Римі", "locative")],
)
def test_a_place_is_swapped_in_its_case(before, name, case):
    original = build_example(before, (name, "toloc.city_name"), " завтра")
    swapper, rng = PlaceSwapper([]), random.Random(0)
    names = [swapper.swap_places(split_example(original), original, 1, rng)[1].text for _ in range(300)]
    forms = {getattr(place, case) for place in load_gazetteer().places.values()}
    assert len(set(names)) > 150
    assert 0.75 < sum(name in forms for name in names) / len(names) < 1  # The rest are invented or Latin.


def test_a_place_outside_a_trip_is_swapped_and_stays_unlabelled():
    original = build_example("погода в Неаполі", intent="none", act="out_of_scope")
    (segment,) = PlaceSwapper([]).swap_places(split_example(original), original, 1, random.Random(0))
    assert (segment.slot, segment.text != original.text) == ("", True)
    assert segment.text.removeprefix("погода в ") in {place.locative for place in load_gazetteer().places.values()}


@pytest.mark.parametrize(
    ("text", "slot", "shape"),
    [
        ("середи", "return_date.day_name", "понеділка|вівторка|середи|четверга|п'ятниці|суботи|неділі"),
        ("пʼятого", "depart_date.day_number", ".*ого"),
        ("14-го", "depart_date.day_number", r"\d\d?-го"),
        ("травні", "arrive_date.month_name", ".*і|лютому"),
        ("пів на восьму", "depart_time.time", "пів на .*[ую]"),
        ("7:30", "depart_time.time", r"[012]?\d:[0-5]\d"),
        ("12.05.2027", "depart_date.date", r"\d\d?\.[01]\d\.2027"),
    ],
)
def test_a_value_is_reworded_in_its_form(text, slot, shape):
    rng = random.Random(0)
    texts = {
        reword_values([TextSegment(""), TextSegment(text, slot), TextSegment("")], 1, rng)[1].text for _ in range(60)
    }
    assert len(texts) > 5
    assert [text for text in texts if not re.fullmatch(shape, text)] == []


def test_a_request_is_lengthened_only_by_what_it_left_open():
    request = build_example("до ", ("Рима", "toloc.city_name"))
    turns = [
        build_example("нас ", ("троє", "party.total"), act="value"),
        build_example("до ", ("Осло", "toloc.city_name"), act="value"),
        build_example(("Краків", "city_name"), act="value"),
        build_example(("3 квитки", "party.total"), act="value"),
    ]
    framer, rng = Framer(turns), random.Random(0)
    texts = {
        join_segments(framer.append_detail(split_example(request), request, rng), request).text for _ in range(500)
    }
    assert texts == {"до Рима", "до Рима, нас троє", "до Рима нас троє", "до Рима. нас троє"}


def test_another_domain_swaps_within_a_slot_and_uses_lookups():
    examples = [build_example("play ", (name, "artist|main"), ", ", ("loud", "volume")) for name in ("Abba", "The Who")]
    augmenter, rng = Augmenter(examples, ukrainian=False, lookups={"artist": ["Queen"]}), random.Random(0)
    varied = [augmenter.augment_example(examples[0], rng) for _ in range(300)]
    assert {"Abba", "The Who", "Queen"} <= {split_example(one)[1].text for one in varied}
    assert "loud" not in {split_example(one)[1].text for one in varied}
    assert all(
        get_roles(one) == get_roles(examples[0]) and not one.find_misaligned_spans(split_words(one.text))
        for one in varied
    )


def test_roles_of_one_kind_share_values_and_unrelated_slots_do_not():
    examples = [
        build_example("from ", ("Oslo", "from.city"), " to ", ("Rome", "to.city"), " with ", ("Ann", "friend.name")),
        build_example(
            "from ", ("Rome", "from.city"), " to ", ("Bern", "to.city"), " on ", ("Aurora", "ship.name"), intent="b"
        ),
    ]
    augmenter, rng = Augmenter(examples, ukrainian=False), random.Random(0)
    varied = [split_example(augmenter.augment_example(examples[0], rng)) for _ in range(300)]
    assert {"Oslo", "Rome", "Bern"} <= {segments[1].text for segments in varied}
    assert "Aurora" not in {segments[5].text for segments in varied}


def test_scrambling_hides_words_but_leaves_numbers_and_labels():
    segments = [TextSegment("departing "), TextSegment("10:45", "time")]
    word, number = scramble_words(segments, 1, random.Random(0))
    assert word.text != "departing " and sorted(word.text) == sorted("departing ")
    assert number == segments[1]


def test_an_epoch_repeats_only_the_examples_with_a_rare_label():
    common, rare = [build_example("hello", intent="greet")] * 799, build_example("help", intent="alarm")
    examples = [*common, rare]
    indices = TrainingDataset(None, Corpus(examples, [], [])).sample_indices(random.Random(0))
    assert Counter(examples[index].intent for index in indices) == {"greet": 799, "alarm": 4}
