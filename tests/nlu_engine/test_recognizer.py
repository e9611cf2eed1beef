import asyncio
import json
import shutil
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from common.errors import InputError
from nlu_engine import session
from nlu_engine.batching import BatchPredictor
from nlu_engine.bundle import SHIPPED
from nlu_engine.excerpts import MAX_SUBWORD_COUNT
from nlu_engine.prediction import Polarity
from nlu_engine.recognizer import MAX_TEXT_LENGTH, Recognizer
from nlu_engine.session import CPU, CUDA, HalfSession

REQUEST = "потрібен рейс з Варшави до Лондона завтра"
SPANS = [("fromloc.city_name", "Варшави"), ("toloc.city_name", "Лондона"), ("depart_date.today_relative", "завтра")]


@pytest.fixture(scope="module")
def recognizer():
    return Recognizer.from_bundle(None, "cpu")


@pytest.fixture(scope="module")
def half(recognizer):
    """The graph for CUDA, run on the CPU."""
    return Recognizer(SHIPPED, recognizer.manifest, HalfSession(SHIPPED, CPU))


@pytest.fixture
def bundle(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "bundle")


def typed_spans(prediction):
    return [(span.slot, prediction.text[span.start : span.end]) for span in prediction.spans]


def test_the_shipped_model_reads_a_request(recognizer):
    prediction = recognizer.predict_text(REQUEST)
    assert (prediction.intent, prediction.act, typed_spans(prediction)) == ("flight", "inform", SPANS)


def test_the_shipped_model_reads_a_correction(recognizer):
    prediction = recognizer.predict_text("ні, не з Відня, а з Праги")
    assert prediction.act == "no"
    assert [(span.text, span.polarity) for span in prediction.spans] == [
        ("відня", Polarity.NEGATED),
        ("праги", Polarity.AFFIRMED),
    ]


def test_the_shipped_bundle_fits_25_megabytes():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) <= 25_000_000


@pytest.mark.parametrize("text", ["", "  \n", "🙂👍", "\u200b", "\ud83d", "\x00"])
def test_a_text_without_words_has_no_spans(recognizer, text):
    assert recognizer.predict_text(text).spans == ()


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text() | st.text("рейс з Рима до 12.05-'", max_size=400))
def test_any_text_gets_ordered_spans_and_proper_confidences(recognizer, text):
    prediction = recognizer.predict_text(text)
    ends = [0, *(end for span in prediction.spans for end in (span.start, span.end)), len(text)]
    assert ends == sorted(ends)
    confidences = [prediction.intents[0][1], prediction.act_confidence, *(span.confidence for span in prediction.spans)]
    assert all(0 < confidence <= 1 for confidence in confidences)


def test_a_request_at_the_end_of_a_max_length_text_is_read(recognizer):
    text = ("ну от така у мене історія, " * 200 + REQUEST)[-MAX_TEXT_LENGTH:]
    prediction = recognizer.predict_text(text)
    assert typed_spans(prediction)[-3:] == SPANS
    assert prediction.intent == "flight"


def test_a_request_in_the_middle_of_a_max_length_text_is_found(recognizer):
    story = "ну от така у мене історія. " * 70
    assert typed_spans(recognizer.predict_text(f"{story}{REQUEST}. {story}")) == SPANS


@pytest.mark.parametrize("unit", ["ﷺﷺ ", "!", "щьїґщьїґщьїґщьїґ ", "qwzx vbnk ", "з Рима до Осло "])
def test_the_encoder_input_is_bounded_for_any_text(recognizer, monkeypatch, unit):
    rows, encode = [], recognizer._session.compute_logits
    monkeypatch.setattr(recognizer._session, "compute_logits", lambda batch: rows.extend(batch) or encode(batch))
    recognizer.predict_text((unit * MAX_TEXT_LENGTH)[:MAX_TEXT_LENGTH])
    assert 0 < sum(len(row.token_ids) for row in rows) <= 1.5 * MAX_SUBWORD_COUNT


@pytest.mark.parametrize("unit", ["щ", "!", "щьїґщьїґщьїґщьїґ "])
def test_a_max_length_text_gets_a_score_for_every_word(recognizer, unit):
    ((words, scores),) = recognizer.compute_logits([(unit * MAX_TEXT_LENGTH)[:MAX_TEXT_LENGTH]])
    assert len(scores.words) == len(words) > 0


def test_a_longer_text_is_refused(recognizer):
    with pytest.raises(InputError, match="longer than 4096 characters"):
        recognizer.predict_text("а" * (MAX_TEXT_LENGTH + 1))


def test_a_reading_does_not_depend_on_its_neighbours(recognizer, half):
    texts = ["так", REQUEST, "ой " * 150]
    assert recognizer.predict_batch(texts) == [recognizer.predict_text(text) for text in texts]
    padded, alone = half.predict_batch(texts)[1], half.predict_text(REQUEST)
    assert typed_spans(padded) == SPANS
    assert padded.intents[0][1] == pytest.approx(alone.intents[0][1], abs=1e-3)


@pytest.mark.parametrize("name", sorted(file.name for file in SHIPPED.iterdir()))
def test_a_truncated_file_is_named(bundle, name):
    (bundle / name).write_bytes((bundle / name).read_bytes()[:-9])
    with pytest.raises(InputError, match=f"corrupt .*{name}"):
        Recognizer.from_bundle(bundle, "cpu")


def test_a_missing_file_is_named(bundle):
    (bundle / "weights.bin").unlink()
    with pytest.raises(InputError, match=r"weights\.bin is missing"):
        Recognizer.from_bundle(bundle, "cpu")
    with pytest.raises(InputError, match="is not a model bundle"):
        Recognizer.from_bundle(bundle / "nowhere", "cpu")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda manifest: manifest.update(format=99, labels=None), "has format version 99"),
        (lambda manifest: manifest["labels"]["intents"].pop(), "labels do not match"),
        (lambda manifest: manifest["calibration"].update(act_temperature=0), "act_temperature"),
    ],
)
def test_an_edited_manifest_is_refused(bundle, edit, message):
    manifest = json.loads((bundle / "manifest.json").read_bytes())
    edit(manifest)
    (bundle / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=message):
        Recognizer.from_bundle(bundle, "cpu")


def no_driver(_name):
    raise OSError


@pytest.mark.parametrize(
    ("driver", "reason"),
    [(no_driver, "no NVIDIA driver"), (lambda _name: SimpleNamespace(cuInit=lambda _flags: 100), "CUDA error 100")],
)
def test_without_a_gpu_auto_takes_the_cpu_and_cuda_says_why_not(monkeypatch, driver, reason):
    monkeypatch.setattr(session, "ctypes", SimpleNamespace(CDLL=driver))
    assert Recognizer.from_bundle(None, "auto").provider == CPU
    with pytest.raises(InputError, match=reason):
        Recognizer.from_bundle(None, "cuda")


async def test_on_the_cpu_company_changes_no_reading_even_if_it_fails(recognizer):
    reader = BatchPredictor(recognizer)
    texts = ["так", REQUEST]
    alone = [recognizer.predict_text(text) for text in texts]
    assert await asyncio.gather(*map(reader.predict_text, texts)) == alone
    failure, *predictions = await asyncio.gather(*map(reader.predict_text, [[0], *texts]), return_exceptions=True)
    assert isinstance(failure, Exception) and predictions == alone


async def test_on_cuda_waiting_messages_share_a_batch_and_fail_alone(half, monkeypatch):
    batches = []
    predict_batch = half.predict_batch
    monkeypatch.setattr(half, "provider", CUDA)
    monkeypatch.setattr(half, "predict_batch", lambda texts, _: batches.append(list(texts)) or predict_batch(texts))
    reader = BatchPredictor(half)
    tasks = [asyncio.create_task(reader.predict_text(text)) for text in ("ні", "так", "а" * 5000, REQUEST)]
    await asyncio.sleep(0)
    tasks[0].cancel()
    _, yes, refusal, request = await asyncio.gather(*tasks, return_exceptions=True)
    assert (yes.act, type(refusal), typed_spans(request)) == ("yes", InputError, SPANS)
    assert (await reader.predict_text("дякую")).act == "thank"
    assert batches == [["ні", "так", REQUEST], ["дякую"]]


async def test_a_failed_batch_reaches_its_callers_and_the_next_one_runs(half, monkeypatch):
    monkeypatch.setattr(half, "provider", CUDA)
    reader = BatchPredictor(half)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(half, "predict_batch", lambda *_: 1 / 0)
        await reader.predict_text("так")
    assert (await reader.predict_text("так")).act == "yes"
