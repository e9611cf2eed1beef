import math

import numpy as np
import pytest
from tiny_qa import train_tiny

from common.errors import InputError
from export.qa_bundle import export_bundle
from nlu_engine.knowledge.answerer import Answerer
from nlu_engine.knowledge.enrichment import build_context
from nlu_engine.knowledge.evidence import Context, Evidence, Method
from nlu_engine.knowledge.packing import MAX_FACT_TOKENS, encode_question
from nlu_engine.knowledge.questions import MAX_CHOICE_COUNT, MAX_CHOICE_LENGTH, MAX_QUESTION_LENGTH, Question
from training.qa import loop

QUESTION = Question("where is the fish?", ("hive", "new york market", "river"))


@pytest.fixture(scope="module", params=["xlm-roberta", "bert"])
def exported(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp("qa")
    checkpoint, questions, index = train_tiny(directory, request.param)
    export_bundle(checkpoint, questions, index, directory / "bundle")
    return checkpoint, index, Answerer.from_bundle(directory / "bundle", index)


def test_the_graph_gives_the_scores_of_torch(exported):
    checkpoint, index, answerer = exported
    rows = checkpoint.encode_questions([QUESTION, Question("bee?", ("hive", "rome"))], index)
    for ours, theirs in zip(answerer.score_rows(rows), checkpoint.score_rows(rows), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=0.02)


def test_the_order_of_the_choices_does_not_count(exported):
    *_, answerer = exported
    questions = QUESTION, Question(QUESTION.text, QUESTION.choices[::-1])
    forward, backward = ({option.text: option.confidence for option in answerer.rank_choices(one)} for one in questions)
    assert next(iter(forward)) == "river"
    assert forward == pytest.approx(backward, abs=0.005)


def test_the_facts_shown_are_those_in_the_input(exported):
    checkpoint, index, answerer = exported
    question = Question("who likes honey and a hive?", ("bee", "rome"))
    assert len(build_context(question, index, Method.RANKED).choices[0].facts) > 1
    bee = next(option for option in answerer.rank_choices(question) if option.text == "bee")
    [fact], [row] = bee.facts, checkpoint.encode_questions([question], index)
    expected_ids = [token_id for word in fact.split() for token_id in checkpoint.tokenizer.get_token_ids(word)]
    assert row.token_ids[row.spans[0].stop : row.spans[1].start] == expected_ids


def test_a_fact_that_does_not_fit_is_shown_clipped(exported):
    checkpoint, *_ = exported
    context = Context((Evidence(("fish " * 40, "bee")), Evidence()))
    row = encode_question(Question("why?", ("a", "b")), context, checkpoint.tokenizer, 2)
    word_count = math.ceil(MAX_FACT_TOKENS / len(checkpoint.tokenizer.get_token_ids("fish")))
    assert row.facts == [(" ".join(["fish"] * word_count) + "…",), ()]


def test_a_max_length_question_is_answered(exported):
    *_, answerer = exported
    question = Question("z " * (MAX_QUESTION_LENGTH // 2), ("z " * (MAX_CHOICE_LENGTH // 2),) * MAX_CHOICE_COUNT)
    assert [option.confidence for option in answerer.rank_choices(question)] == pytest.approx([0.1] * 10, abs=0.005)


def test_the_encoder_learns_without_the_graph(tmp_path):
    changes = {"method": Method.PLAIN, "epochs": 15, "frozen": 0, "attention_only": False, "learning_rate": 3e-3}
    checkpoint, *_ = train_tiny(tmp_path, **changes)
    assert checkpoint.run.epochs[-1].loss < checkpoint.run.epochs[0].loss / 2


def test_a_run_stopped_inside_an_epoch_resumes_to_the_same_weights(tmp_path, monkeypatch):
    whole, *_ = train_tiny(tmp_path / "whole", dropout=0.1)
    set_learning_rates = loop.set_learning_rates

    def stop_halfway(optimizer, done):
        if done > 0.5:
            raise KeyboardInterrupt
        set_learning_rates(optimizer, done)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "CPU_SECONDS_BETWEEN_SAVES", -1)
        patch.setattr(loop, "set_learning_rates", stop_halfway)
        train_tiny(tmp_path / "parts", dropout=0.1)
    with pytest.raises(InputError, match="other settings"):
        train_tiny(tmp_path / "parts", resume=True, learning_rate=1e-3)
    parts, *_ = train_tiny(tmp_path / "parts", resume=True, dropout=0.1)
    assert parts.run.epochs == whole.run.epochs
    assert parts.model.head.tolist() == whole.model.head.tolist()
