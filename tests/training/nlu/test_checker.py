import pytest
from typer.testing import CliRunner

from common.errors import InputError
from leleka.main import app
from nlu_engine.grammars.money import parse_money
from training.nlu.checker import check_corpus
from training.nlu.dataset import PACKAGED_CORPUS
from training.nlu.formats import read_corpus
from training.nlu.segments import split_example
from training.nlu.subsets import REQUESTS, get_subset

FAULTY = {
    "labels.yaml": "intents: [go, none]\nslots: [city]\nacts: [inform, idle]\nacts_without_spans: [idle]",
    "train.tsv": """go\tto [Rome](city)
go\tTo  [rome](city)
none\tto Rome\tidle
stay\tin [Oslo](town)
none\train in [Oslo](city)\tidle
none\thello
go\tvia [Ber](city)lin""",
    "dev.tsv": "go\tTo [Lima](city)!\ngo\tget me to [Lima](city)\ngo\tout of [Lima](city)",
    "test.tsv": "go\tget me to [Baku](city)",
}


@pytest.fixture
def faulty(tmp_path):
    for name, content in FAULTY.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    return tmp_path


def test_every_issue_is_reported_by_file_and_line(faulty):
    _, issues = check_corpus(faulty)
    assert [str(issue).replace(f"{faulty}/", "") for issue in issues] == [
        "train.tsv:4: bad label: the intent `stay` is not in labels.yaml",
        "train.tsv:4: bad label: the slot `town` is not in labels.yaml",
        "train.tsv:5: bad label: the act `idle` takes no spans",
        "train.tsv:6: bad label: the intent `none` needs an act",
        "train.tsv:7: bad span: «Ber» does not begin and end with a whole word",
        "train.tsv:2: duplicate: «To  rome» is also at train.tsv:1",
        "train.tsv:3: conflict: «to Rome» has other labels at train.tsv:1",
        "dev.tsv:1: leak: «to <city>» is also at train.tsv:1",
        "dev.tsv:2: leak: «get me to <city>» is also at test.tsv:1",
    ]


def test_dialogue_turns_may_repeat_and_conflict_only_within_a_context(tmp_path):
    long_turn = "none\tI will take the one that leaves early\tchoose\toffers:offer:"
    train = [
        "none\t[Sofia](city)\tvalue\tcollecting:origin:",
        "none\t[Sofia](city)\tvalue\tcollecting:origin:date",
        "none\t[Sofia](name)\tvalue\tform:name:",
        "none\t[Sofia](city)\tvalue\tform:name:",
        long_turn,
    ]
    (tmp_path / "train.tsv").write_text("\n".join(train))
    (tmp_path / "dev.tsv").write_text(f"{train[0]}\n{long_turn}")
    issues = [(issue.source.removeprefix(f"{tmp_path}/"), issue.kind) for issue in check_corpus(tmp_path)[1]]
    assert issues == [("train.tsv:4", "conflict"), ("dev.tsv:2", "leak")]


def test_the_command_fails_on_a_faulty_corpus(faulty):
    with pytest.raises(InputError, match="bad label 4, bad span 1, duplicate 1, conflict 1, leak 2"):
        CliRunner().invoke(app, ["check", str(faulty)], catch_exceptions=False)


def test_our_corpus_has_no_issues_and_is_large_enough():
    corpus, issues = check_corpus(PACKAGED_CORPUS)
    assert [str(issue) for issue in issues] == []
    assert sum(example.act == "inform" for example in corpus.train) >= 3000
    assert sum(example.act != "inform" for example in corpus.train) >= 2500
    assert sum(example.act == "inform" for example in corpus.test) >= 500


def test_every_sum_in_our_requests_is_one_that_the_resolver_reads():
    requests = [example for example in read_corpus(PACKAGED_CORPUS).train if get_subset(example) == REQUESTS]
    sums = {
        segment.text
        for one in requests
        for segment in split_example(one)
        if segment.is_value and segment.slot == "fare_amount"
    }
    assert len(sums) > 100
    assert [text for text in sums if not parse_money(text.lower())] == []
