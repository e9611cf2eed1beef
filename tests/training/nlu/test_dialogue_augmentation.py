import random

import pytest

from nlu_engine.context import Phase, Prompt
from nlu_engine.prediction import Scope
from training.nlu.augment.composition import TurnComposer
from training.nlu.augment.contexts import ContextSampler
from training.nlu.augment.passengers import PassengerSwapper
from training.nlu.formats.tsv import format_spans, read_tsv
from training.nlu.segments import TextSegment

TURNS = [
    "none\t[Софія](city_name)\tvalue\tcollecting:origin:",
    "none\t[Софія](given_name)\tvalue\tform:name:origin",
    "none\t[12го](return_date.day_number)\tvalue\tcollecting:return_date:origin",
    "none\tберу [другий](@offer)\tchoose\toffers:offer:origin",
    "none\tа валіза там є?\task_baggage\toffers:offer:origin",
    "none\tбрат живе в [Любліні](*city_name)\tremark\tno_trip:none:",
]


@pytest.fixture
def parse_lines(tmp_path):
    def parse_lines(*lines):
        (tmp_path / "lines.tsv").write_text("\n".join(lines), "utf-8")
        return read_tsv(tmp_path / "lines.tsv").train

    return parse_lines


@pytest.mark.parametrize(
    ("line", "expected_prompts"),
    [
        ("none\tдякую\tthank", {Prompt.ORIGIN, Prompt.NAME, Prompt.RETURN_DATE, Prompt.OFFER, Prompt.NONE}),
        ("none\t[Софія](city_name)\tvalue", {Prompt.ORIGIN, Prompt.NONE}),
        ("none\t[5го](depart_date.day_number)\tvalue", {Prompt.ORIGIN, Prompt.NAME, Prompt.OFFER, Prompt.NONE}),
        ("none\tскільки важить ручна поклажа\tquestion", {Prompt.ORIGIN, Prompt.NONE}),
        ("aircraft\tякий там літак", {Prompt.ORIGIN, Prompt.NONE}),
        ("none\t[перший](@offer)\tchoose", {Prompt.OFFER}),
        (TURNS[1], {Prompt.NAME}),
        (TURNS[4], {Prompt.OFFER, Prompt.NAME}),
    ],
)
def test_an_example_gets_only_compatible_contexts_or_none(parse_lines, line, expected_prompts):
    sampler, (example,), rng = ContextSampler(parse_lines(*TURNS)), parse_lines(line), random.Random(0)
    contexts = [sampler.vary_context(example, rng).context for _ in range(500)]
    assert {context and context.prompt for context in contexts} == {None, *expected_prompts}


def test_a_turn_whose_label_depends_on_its_prompt_keeps_it(parse_lines):
    turns, rng = parse_lines(*TURNS), random.Random(0)
    contexts = [ContextSampler(turns).vary_context(turns[2], rng).context for _ in range(200)]
    assert {(context.phase, context.prompt) for context in contexts} == {(Phase.COLLECTING, Prompt.RETURN_DATE)}


def test_a_composed_turn_has_the_spans_and_the_acts_of_both(parse_lines):
    turns, rng = parse_lines(*TURNS), random.Random(0)
    composed = [TurnComposer(turns).compose_turns(turns[3], rng) for _ in range(1000)]
    acts = {format_spans(example.text, example.marks): example.acts for example in composed}
    assert acts["беру [другий](@offer), а валіза там є?"] == {"choose", "ask_baggage"}
    assert acts["брат живе в [Любліні](*city_name). беру [другий](@offer)"] == {"choose"}


def test_generated_names_vary_in_script_and_case_and_keep_their_labels():
    swapper, rng, original = (
        PassengerSwapper([]),
        random.Random(0),
        TextSegment("Коваль", "surname", scope=Scope.BOOKING),
    )
    segments = [swapper.swap_details([original], rng)[0] for _ in range(1000)]
    assert {segment._replace(text=original.text) for segment in segments} == {original}
    assert len({segment.text for segment in segments}) > 500
    assert len({(segment.text.isascii(), segment.text.islower()) for segment in segments}) == 4


def test_generated_phones_vary_and_have_a_valid_digit_count():
    swapper, rng = PassengerSwapper([]), random.Random(0)
    phones = {swapper.swap_details([TextSegment("0501234567", "phone")], rng)[0].text for _ in range(200)}
    assert len(phones) > 120
    assert all(9 <= sum(map(str.isdigit, phone)) <= 15 for phone in phones)
