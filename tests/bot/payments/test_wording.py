"""What travellers type about paying and about special needs, read by the shipped model."""

import pytest
from dialogue_client import REQUEST, open_dialogue
from paying_agency import TRANSFER

from bot.dialogue.payment_options import build_payment_options
from bot.settings import Settings
from flights.offers import Provenance

PAYMENT_TEXTS = (
    *("Як оплатити?", "куди платити", "дайте реквізити", "хочу оплатити", "можна карткою?", "куди скинути гроші"),
    *("как оплатить", "yak oplatyty", "я оплатила", "гроші надійшли?", "що далі?", "як викупити бронь", "ось чек"),
    *(
        "скільки платити",
        "до котрої треба оплатити",
        "виставте рахунок",
        "гроші переказав",
        "як отримати квиток",
        "/pay",
    ),
)
NEEDS = {
    "потрібен візок для мами": "крісло колісне",
    "мамі потрібне крісло колісне": "крісло колісне",
    "мама погано ходить, потрібна допомога в аеропорту": "крісло колісне",
    "лечу з котом": "тварини",
    "додайте ще одну валізу": "багаж",
    "хочу докупити багаж": "багаж",
    "у нас буде дитячий візок": "багаж",
    "замовте вегетаріанське харчування": "харчування",
}


@pytest.fixture
async def paying_dialogue(assistant, sqlite_settings, monkeypatch):
    monkeypatch.setattr(assistant.services.settings, "payment_details", TRANSFER["payment_details"])
    async with open_dialogue(assistant, sqlite_settings) as opened:
        yield opened


async def make_hold(dialogue):
    await dialogue.reach_confirmation()
    await dialogue.send_text("так")


async def test_every_wording_of_paying_gets_the_details(paying_dialogue):
    await make_hold(paying_dialogue)
    assert [text for text in PAYMENT_TEXTS if "IBAN" not in await paying_dialogue.send_text(text)] == []
    assert "IBAN" not in await paying_dialogue.send_text("за багаж треба платити?")
    await paying_dialogue.send_text("не можу оплатити, скасуйте бронь")
    assert paying_dialogue.asks == "cancellation"


async def test_a_question_before_the_hold_names_the_methods_and_keeps_the_prompt(paying_dialogue):
    await paying_dialogue.reach_confirmation()
    assert "переказом за реквізитами" in await paying_dialogue.send_text("а як оплатити?")
    assert paying_dialogue.asks == "hold"
    assert "Заброньовано" in await paying_dialogue.send_text("так")


async def test_terms_and_support_need_no_setting(dialogue):
    assert "Неоплачену бронь можна скасувати" in await dialogue.send_text("/terms")
    for command in ("/support", "/paysupport"):
        assert "Підтримка Telegram" in await dialogue.send_text(command)
    assert "звʼяжеться менеджер" in await dialogue.send_text("Як оплатити?")


async def test_a_stated_need_becomes_a_request_and_leaves_the_booking_alone(dialogue):
    await make_hold(dialogue)
    for text, kind in NEEDS.items():
        reply = await dialogue.send_text(text)
        assert (reply.startswith("Передаю менеджерові запит"), kind in reply, dialogue.asks) == (True, True, None), text
    assert (await dialogue.send_text("/holds")).count("чекає на відповідь менеджера") == 4


async def test_a_need_in_passing_does_not_hide_a_cancellation(dialogue):
    await make_hold(dialogue)
    for text in ("скасуйте бронь, кіт захворів", "скасуйте бронь з котом"):
        await dialogue.send_text(text)
        assert dialogue.asks == "cancellation", text
        await dialogue.send_text("ні")


async def test_a_word_alone_requests_nothing(dialogue):
    await dialogue.send_text(REQUEST, "кота залишу мамі", "а з собакою можна?")
    await dialogue.press_button("1.")
    reply = await dialogue.send_text("Олег Кіт", "+380670000000", "так")
    assert "Заброньовано" in reply
    assert "запит" not in reply


@pytest.mark.parametrize(
    ("mode", "expected_sources"),
    [("LIVE", {"timetable", "duffel"}), ("TEST", {"timetable", "demo", "duffel_test"})],
)
def test_real_and_test_money_do_not_mix(mode, expected_sources):
    options = build_payment_options(Settings(TELEGRAM_PAYMENT_TOKEN=f"1:{mode}:a"), is_telegram=True)
    assert {source for source in Provenance if options.allows_invoice(source)} == expected_sources
