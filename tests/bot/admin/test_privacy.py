"""Names, phones, birth dates and e-mails stay out of the queue and the logs."""

import logging
from datetime import date

import pytest
from admin_site import open_site
from dialogue_client import REQUEST
from duffel_api import build_error, build_validation_error

from bot.admin.error_detection import ReviewReason
from bot.admin.privacy import get_storable_text
from bot.runtime.logs import VERBOSE_LOGGERS, JsonFormatter
from bot.settings import Settings

FORM = ("олена ковальчук", "14 травня 1990", "жіноча", "olena@example.com", "+380 67 123 45 67")
INVALID_ANSWERS = ("ковальчук", "14 травня", "не знаю, ковальчук", "olena собака example", "123 45 67")
PERSONAL_FRAGMENTS = ("ковальчук", "kovalchuk", "1990-05-14", "травня 1990", "olena", "123 45 67", "380671234567")


@pytest.fixture
def review_all(monkeypatch):
    """Select every message for review, so that only the privacy filter excludes one."""
    monkeypatch.setattr("bot.admin.review_collector.detect_error", lambda _: ReviewReason.LOW_CONFIDENCE)


async def test_a_form_with_slips_and_failures_reaches_no_queue_or_log(
    duffel, tmp_path, review_all, monkeypatch, caplog
):
    monkeypatch.setattr("bot.runtime.turn.EFFECT_RETRY_DELAYS", ())
    for name in VERBOSE_LOGGERS:
        caplog.set_level(logging.WARNING, name)
    caplog.set_level(logging.DEBUG)
    caplog.handler.setFormatter(JsonFormatter(()))
    async with open_site(Settings(home=tmp_path, **duffel.settings)) as site:
        dialogue = site.dialogue
        await dialogue.send_text(REQUEST)
        await dialogue.press_button("1.")
        await dialogue.send_text(*FORM)
        duffel.refusals["create_order"] += [build_error(503), build_validation_error("invalid_phone_number")]
        await dialogue.press_button("Так")
        await dialogue.send_text("так", FORM[-1])
        assert "PNR0001" in await dialogue.press_button("Так")
        await dialogue.send_text("дякую", "ой, там має бути ковальчук-бондар")
        await site.send_as_chat("slipping", REQUEST)
        await dialogue.press_button("1.")
        await dialogue.send_text(*(text for pair in zip(INVALID_ANSWERS, FORM, strict=True) for text in pair))

        assert list(await site.get_review_reasons()) == [REQUEST]
        records = [record async for record in site.store.read_log()]
        assert records and "An effect failed" in caplog.text
        kept = f"{caplog.text} {records} {await site.store.find_values('desk:')}".lower()
        assert [word for word in PERSONAL_FRAGMENTS if word in kept] == []


async def test_a_name_sent_after_the_form_has_closed_is_not_queued(site, review_all):
    await site.dialogue.send_text(REQUEST)
    await site.dialogue.press_button("1.")
    await site.dialogue.send_text("ні, краще до Рима")
    assert site.dialogue.asks != "name"
    await site.dialogue.send_text(FORM[0])
    assert list(await site.get_review_reasons()) == [REQUEST]


async def test_a_name_in_free_text_reaches_the_store_masked(site, review_all):
    await site.dialogue.send_text("у Марини Гнатенко астма, чи можна інгалятор у салон?")
    assert list(await site.get_review_reasons()) == ["у *** *** астма, чи можна інгалятор у салон?"]


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("Олена Ковальчук", False),
        ("OLENA KOVAL", False),
        ("моє прізвище коваль", False),
        ("мене звати олена", False),
        ("передзвоніть (067) 123-45-67", False),
        ("пишіть на olena@example.com", False),
        ("паспорт FA123456", False),
        ("син 03.04.2019", False),
        ("син 3.4.19", False),
        ("14 травня 1990", False),
        ("Краків Рим 14.05.2027", True),
        ("з Кракова до Срібних Пісків 14.05.27", True),
        ("До Зеленогайки 01.05-10.05 за 2000 грн", True),
    ],
)
async def test_personal_data_outside_the_form_is_known_by_its_shape(assistant, text, is_kept):
    prediction = await assistant.services.predictor.predict_text(text)
    assert get_storable_text(prediction, date(2027, 3, 10)) == (text if is_kept else None)
