import random

import numpy as np
import pytest
from msgspec.structs import replace
from tiny_model import AutoModel, create_tiny_config, torch, write_corpus, write_encoder

from common.errors import InputError
from nlu_engine.prediction import Polarity
from training.fitting import split_chunks
from training.nlu import loop
from training.nlu.batches import group_by_length
from training.nlu.checkpoint import Checkpoint
from training.nlu.config import SlotInput
from training.nlu.dataset import TrainingDataset
from training.nlu.encoding import Batch
from training.nlu.loader import BatchBuilder, load_epochs
from training.nlu.loop import train_nlu_model
from training.nlu.metrics import compute_metrics, score_examples
from training.nlu.model import JointModel


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return TrainingDataset.from_path(write_corpus(tmp_path_factory.mktemp("corpus")))


@pytest.fixture(scope="module")
def teacher(encoder, dataset, tmp_path_factory):
    return train_nlu_model(create_tiny_config(encoder), dataset, tmp_path_factory.mktemp("teacher"))


def test_a_saved_model_reads_intent_act_roles_and_stances(teacher):
    route, denial = Checkpoint.from_directory(teacher.directory).predict_batch(
        ["Go from Rome to New York", "no, not oslo but lviv"]
    )
    assert (route.intent, route.act) == ("route", "inform")
    assert [(span.slot, span.text) for span in route.spans] == [("from.station", "rome"), ("to.station", "new york")]
    assert (denial.intent, denial.act) == ("none", "no")
    assert [span.polarity for span in denial.spans] == [Polarity.NEGATED, Polarity.AFFIRMED]


def test_a_student_starts_from_its_teachers_lower_layers(encoder, dataset, teacher, tmp_path):
    student = train_nlu_model(
        create_tiny_config(encoder, layers=1, epochs=1, learning_rate=0.0), dataset, tmp_path, teacher
    )
    (layer,) = student.model.encoder.encoder.layer
    assert torch.equal(layer.output.dense.weight, teacher.model.encoder.encoder.layer[0].output.dense.weight)


def test_a_narrowed_student_is_smaller_and_as_accurate_when_loaded(encoder, dataset, teacher, tmp_path):
    train_nlu_model(create_tiny_config(encoder, width=0.5), dataset, tmp_path, teacher)
    student = Checkpoint.from_directory(tmp_path)
    layers = student.model.encoder.encoder.layer
    assert sum(len(layer.attention.self.key.weight) for layer in layers) == 32
    assert sum(len(layer.intermediate.dense.weight) for layer in layers) == 64
    assert (
        compute_metrics(
            score_examples(dataset.corpus.test, student.predict_batch([e.text for e in dataset.corpus.test]))
        ).complete
        == 100
    )


def test_a_student_learns_from_a_teacher_with_another_tokenizer(dataset, teacher, tmp_path):
    student = train_nlu_model(
        create_tiny_config(write_encoder(tmp_path / "bert", "bert")), dataset, tmp_path / "run", teacher
    )
    assert student.run.epochs[-1].dev.complete == 100
    assert student.run.teacher == teacher.run.config


def test_an_interrupted_run_resumes_to_the_same_weights(encoder, dataset, tmp_path, monkeypatch):
    training_config = create_tiny_config(encoder, epochs=2, width=0.5, dropout=0.1, augment=True)
    whole = train_nlu_model(training_config, dataset, tmp_path / "whole")

    def raise_interrupt(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop.console, "print", raise_interrupt)
        train_nlu_model(training_config, dataset, tmp_path / "cut")
    assert len(Checkpoint.from_directory(tmp_path / "cut").run.epochs) == 1
    resumed = train_nlu_model(training_config, dataset, tmp_path / "cut", resume=True)
    torch.testing.assert_close(resumed.model.state_dict(), whole.model.state_dict())


def test_grouping_keeps_every_batch_and_few_lengths_at_a_time():
    batches = [Batch({"pieces": np.zeros((1, 1 + index % 20))}, {}, {}) for index in range(240)]
    ordered = group_by_length(batches, random.Random(0))
    assert sorted(map(id, ordered)) == sorted(map(id, batches))
    lengths = [batch.inputs["pieces"].shape[1] for batch in ordered]
    assert all(2 <= len(set(group)) <= 4 for group in split_chunks(lengths, 24))


def test_a_worker_process_builds_the_same_batches(dataset, teacher):
    builder = BatchBuilder(
        dataset, replace(teacher.run, config=replace(teacher.run.config, augment=True)), teacher.directory, None
    )
    inline, parallel = (list(load_epochs(builder, range(2), worker_count)) for worker_count in (0, 1))
    np.testing.assert_equal(parallel, inline)
    assert inline[0][0].inputs["pieces"].tolist() != inline[1][0].inputs["pieces"].tolist()


def test_resuming_with_other_settings_is_refused(encoder, dataset, teacher):
    with pytest.raises(InputError, match="begun with other settings"):
        train_nlu_model(create_tiny_config(encoder, crf=False), dataset, teacher.directory, resume=True)


def test_a_label_that_the_teacher_lacks_is_named_with_its_line(encoder, teacher, tmp_path, capsys):
    corpus = write_corpus(tmp_path / "corpus")
    (corpus / "train" / "more.tsv").write_text("route\tby [night](time)\n")
    train_nlu_model(create_tiny_config(encoder, epochs=1), TrainingDataset.from_path(corpus), tmp_path / "run", teacher)
    assert "more.tsv:1: only a run from the start can learn the new label time" in capsys.readouterr().err


def test_an_encoder_that_cannot_be_loaded_is_named(dataset, tmp_path):
    with pytest.raises(InputError, match="cannot load the encoder"):
        train_nlu_model(create_tiny_config(str(tmp_path)), dataset, tmp_path / "run")


def test_trimming_keeps_the_corpus_words_then_the_commonest_of_their_script(encoder, dataset, tmp_path):
    whole = train_nlu_model(create_tiny_config(encoder, epochs=1), dataset, tmp_path / "whole")
    size = whole.model.encoder.config.vocab_size - 2
    trimmed = train_nlu_model(create_tiny_config(encoder, epochs=1, vocabulary=size), dataset, tmp_path / "trimmed")

    def get_embedding(checkpoint, word):
        return checkpoint.model.encoder.get_input_embeddings().weight[list(checkpoint.tokenizer.get_token_ids(word))]

    assert len(trimmed.tokenizer.get_token_ids("oslo")) == 1  # The encoder knows only «Oslo».
    assert torch.equal(get_embedding(trimmed, "bern"), get_embedding(whole, "bern"))
    assert [len(model.tokenizer.get_token_ids("bergen")) for model in (whole, trimmed)] == [1, 7]
    assert [len(model.tokenizer.get_token_ids("東京")) for model in (whole, trimmed)] == [1, 2]


def test_a_combined_intent_is_scored_as_its_parts_and_a_term_of_its_own(encoder, dataset):
    labels = replace(dataset.labels, intents=("price", "price+route", "route"))
    model = JointModel(AutoModel.from_pretrained(encoder), labels, create_tiny_config(encoder, share_intent_parts=True))
    price, both, route, *acts = model.sentence_parts
    assert (both - price - route).sort().values.tolist() == [0] * (len(both) - 1) + [1]
    assert not any(act @ both for act in acts)


def test_attention_to_the_intent_starts_almost_even(encoder, dataset):
    training_config = create_tiny_config(encoder, slot_input=SlotInput.INTENT_PRODUCT)
    model = JointModel(AutoModel.from_pretrained(encoder), dataset.labels, training_config)
    states = torch.randn(1, 10, 32, generator=torch.Generator().manual_seed(0))
    intents, mask = torch.zeros(1, len(dataset.labels.intents)), torch.ones(1, 10, dtype=torch.bool)
    gains = model._compute_slot_features(states, states[:, :1], intents, mask) / states
    assert gains.min() > 0.03
