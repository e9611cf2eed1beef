import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from common.errors import InputError
from nlu_engine.context import NluContext, Phase, Prompt
from nlu_engine.prediction import Polarity, Scope
from training.nlu.formats import load_corpus, read_corpus
from training.nlu.segments import TextSegment, split_example

RASA = """version: "3.1"
nlu:
- intent: travel
  examples: |
    - from [NYC](city:New York) to [Rome]{"entity": "city", "role": "to", "group": "1"}

    - to [Oslo][{"entity": "city"}, {"entity": "stop"}]
- intent: no
  examples:
  - text: |
      nope
    metadata: {mood: calm}
- synonym: Rome
  examples: |
    - Roma
- lookup: city
  examples: |
    - Lima
- regex: zip
  examples: |
    - \\d{5}
responses: {}
"""


def write_files(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return directory


def get_spans(example):
    return [(segment.text, segment.slot) for segment in split_example(example) if segment.slot]


def test_a_tsv_line_gives_spans_stances_an_act_and_its_source(tmp_path):
    write_files(tmp_path, {"a.tsv": "# note\nnone\tне [Рим](!city), \\[так\\] [клас](~cabin)\tno\n"})
    (example,) = read_corpus(tmp_path / "a.tsv").train
    assert (example.text, example.intent, example.act) == ("не Рим, [так] клас", "none", "no")
    assert split_example(example)[1::2] == [
        TextSegment("Рим", "city", Polarity.NEGATED),
        TextSegment("клас", "cabin", Polarity.CLEARED),
    ]
    assert example.source == f"{tmp_path / 'a.tsv'}:2"


def test_a_tsv_saved_by_a_spreadsheet_reads_the_same(tmp_path):
    write_files(tmp_path, {"A.TSV": '\ufeffIntent\tText\tAct\r\n\t\t\r\nflight\t"рейс ""[LOT](airline)"""\t\r\n'})
    (example,) = read_corpus(tmp_path).train
    assert (example.text, example.act, get_spans(example)) == ('рейс "LOT"', "inform", [("LOT", "airline")])


def test_a_dialogue_turn_gives_scopes_acts_and_its_context(tmp_path):
    write_files(
        tmp_path, {"a.tsv": "none\tне [цей](@!offer), а з [Рима](*city)\tchoose+more\toffers:offer:origin,date\n"}
    )
    (example,) = read_corpus(tmp_path).train
    assert example.acts == {"choose", "more"}
    assert example.context == NluContext(Phase.OFFERS, Prompt.OFFER, frozenset({"origin", "date"}))
    scopes = [(mark.scope, mark.polarity) for mark in example.marks]
    assert scopes == [(Scope.OFFER, Polarity.NEGATED), (Scope.MENTIONED, Polarity.AFFIRMED)]


@pytest.mark.parametrize("context", ["offers", "sale:offer:", "offers:price:", "offers:offer:pets"])
def test_a_malformed_context_is_refused_with_its_line(tmp_path, context):
    with pytest.raises(InputError, match=r"a\.tsv:1: .*(offers|sale|price|pets)"):
        read_corpus(write_files(tmp_path, {"a.tsv": f"none\tтак\tyes\t{context}"}))


def test_a_header_names_the_columns_and_an_extra_one_is_ignored(tmp_path):
    corpus = read_corpus(write_files(tmp_path, {"a.tsv": "text\tintent\tcomment\rдо Рима\tflight\tcheck later\r"}))
    assert [(example.text, example.intent, example.act) for example in corpus.train] == [
        ("до Рима", "flight", "inform")
    ]
    assert corpus.ignored == [f"{tmp_path / 'a.tsv'}:1: the column `comment`"]


def test_tagged_directories_are_read_as_seqeval_reads_them(tmp_path):
    split = {"seq.in": "new york to rome\n", "seq.out": "B-city I-city O I-city\n", "label": "atis_flight#atis_airfare"}
    write_files(
        tmp_path, {f"{directory}/{name}": text for directory in ("train", "valid") for name, text in split.items()}
    )
    corpus = load_corpus(tmp_path)
    assert [len(corpus.train), len(corpus.dev), len(corpus.test)] == [1, 1, 0]
    assert corpus.train[0].intent == "flight+airfare"
    assert get_spans(corpus.train[0]) == [("new york", "city"), ("rome", "city")]


def test_rasa_yaml_gives_roles_synonyms_and_lookups_and_lists_the_rest(tmp_path):
    corpus = read_corpus(write_files(tmp_path, {"nlu.yml": RASA, "notes.csv": ""}))
    assert [(example.intent, example.text, get_spans(example)) for example in corpus.train] == [
        ("travel", "from NYC to Rome", [("NYC", "city"), ("Rome", "city|to")]),
        ("travel", "to Oslo", [("Oslo", "city")]),
        ("no", "nope", []),
    ]
    assert corpus.synonyms == {"nyc": "New York", "roma": "Rome"}
    assert corpus.lookups == {"city": ["Lima"]}
    assert [note.removeprefix(str(tmp_path))[1:] for note in corpus.ignored] == [
        "nlu.yml:5: the group of «Rome»",
        "nlu.yml:7: all but the first entity of «Oslo»",
        "nlu.yml:12: `metadata`",
        "nlu.yml:19: regex `zip`",
        "nlu.yml:22: `responses`",
        "notes.csv",
    ]


def test_a_missing_dev_split_is_carved_from_train_and_spares_rare_intents(tmp_path):
    write_files(tmp_path, {"a.tsv": "".join(f"common\ttext {n}\n" for n in range(51)) + "rare\tonly one\n"})
    corpus = load_corpus(tmp_path)
    assert (len(corpus.train), len(corpus.dev)) == (47, 5)
    assert {example.intent for example in corpus.dev} == {"common"}
    assert corpus == load_corpus(tmp_path)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.tsv": "ok\tfine\nno tab"}, r"a.tsv:2: expected an intent, a tab"),
        ({"a.tsv": "ok\t[Rome] (city)"}, r"a.tsv:1: a stray bracket"),
        ({"a.tsv": "ok\t[Rome]()"}, r"a.tsv:1: .* needs both"),
        ({"a.tsv": "to Rome\tflight"}, r"a.tsv:1: «to Rome» is no label"),
        ({"a.tsv": "ok\tfine\nok\tРим".encode("cp1251")}, r"a.tsv:2: not UTF-8"),
        ({"a.tsv": "ok\tfine"}, "too few examples"),
        ({"a.csv": "ok,fine"}, "no training examples"),
        ({"seq.in": "a b", "seq.out": "O", "label": "x"}, r"seq.out:1: 1 tags for 2 words"),
        ({"seq.in": "a", "seq.out": "city", "label": "x"}, r"seq.out:1: «city» is no tag"),
        ({"seq.in": "a\nb", "seq.out": "O\nO", "label": "x"}, r"label:2: empty or missing"),
        ({"seq.in": "a", "label": "x"}, r"seq.out: no such file"),
        ({"a.yml": "nlu:\n- intent: a\n examples: ["}, r"a.yml:3: "),
        ({"a.yml": "nlu:\n- intent: a"}, r"a.yml:2: expected `examples`"),
        ({"a.yml": "nlu:\n- intent: a\n  intent: b"}, r"a.yml:3: `intent` is given twice"),
        ({"a.yml": "nlu:\n- intent: a\n  examples: |\n    - hi\n    ho"}, r"a.yml:5: expected `- `"),
        ({"a.yml": 'nlu:\n- intent: a\n  examples: |\n    - [x]{"role": "r"}'}, r"a.yml:4: .*`entity`"),
        ({"a.yml": "nlu:\n- intent: a\n  examples: |\n    - [x](city"}, r"a.yml:4: a broken annotation"),
        ({"a.yml": "nlu: " + "[" * 3000}, r"a.yml:\d: "),
        ({"a.yml": r'nlu: "\U99999999"'}, r"a.yml:1: .* escape"),
        ({"a.yml": r'nlu: "\ud800"'}, r"a.yml:1: .* escape"),
    ],
)
def test_a_malformed_corpus_is_refused_with_its_line_and_cause(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        load_corpus(write_files(tmp_path, files))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(marked=st.lists(st.sampled_from([*'[](){}!~\\\t\n"-: aї', "[a](b)", '{"entity": "e"}'])).map("".join))
@pytest.mark.parametrize(
    ("name", "opening"), [("a.tsv", "intent\ta"), ("a.yml", "nlu:\n- intent: a\n  examples: |\n    - ")]
)
def test_any_markup_is_read_into_sound_spans_or_refused(tmp_path_factory, name, opening, marked):
    try:
        corpus = read_corpus(write_files(tmp_path_factory.getbasetemp() / "markup", {name: opening + marked}) / name)
    except InputError:
        return
    assert all(text.strip() and slot for example in corpus.train for text, slot in get_spans(example))
    assert all(mark.slot for example in corpus.train for mark in example.marks)
