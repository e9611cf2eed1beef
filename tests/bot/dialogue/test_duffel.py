"""The whole bot, with Duffel switched on by its settings."""

from datetime import timedelta
from random import Random

import pytest
from dialogue_client import open_dialogue
from duffel_api import build_error, build_rate_limit_error, build_validation_error
from duffel_offers import build_flight, build_instant_payment_flight

from bot.assistant import Assistant
from bot.messages import ButtonCallback, Text
from bot.settings import Settings

REQUEST = "з Кракова до Барселони 14 травня, один дорослий"
FORM = ("Olena Koval", "14.05.1990", "жіноча", "olena@example.com", "+380 67 000 00 00")


@pytest.fixture
async def dialogue(duffel, tmp_path, monkeypatch):
    monkeypatch.setattr("bot.runtime.turn.EFFECT_RETRY_DELAYS", ())
    settings = Settings(home=tmp_path, policy="rules", **duffel.settings)
    async with open_dialogue(Assistant.from_settings(settings), settings) as opened:
        yield opened


async def search_offers(dialogue, request=REQUEST):
    await dialogue.send_text(request)
    while dialogue.asks == "confirmation":
        await dialogue.press_button("Так")
    return dialogue.text


async def fill_form(dialogue):
    await search_offers(dialogue)
    await dialogue.press_button("1.")
    return await dialogue.send_text(*FORM)


async def test_a_hold_from_the_search_to_its_cancellation(dialogue, duffel):
    offers = await search_offers(dialogue)
    assert offers.count("· ТЕСТ") == 2
    assert "Duffel Airways" in offers and "несправжні" in offers and "вибірковий" not in offers
    await dialogue.press_button("1.")
    asked = []
    for answer in FORM:
        asked.append(dialogue.asks)
        await dialogue.send_text(answer)
    assert asked == ["name", "birth", "gender", "email", "phone"]
    assert "(імʼя OLENA, прізвище KOVAL), жін., 14.05.1990" in dialogue.text and "olena@example.com" in dialogue.text
    made = await dialogue.press_button("Так")
    assert "PNR0001" in made and "справжнього місця" in made
    (passenger,) = duffel.orders[0]["passengers"]
    assert (passenger["family_name"], passenger["born_on"], passenger["title"]) == ("KOVAL", "1990-05-14", "ms")
    await dialogue.press_button("Скасувати")
    await dialogue.press_button("Так")
    assert duffel.orders[0]["cancelled_at"]


async def test_holding_the_same_offer_for_the_same_person_again_shows_the_first_hold(dialogue, duffel):
    await fill_form(dialogue)
    await dialogue.press_button("Так")
    assert "уже заброньовано, код PNR0001" in await dialogue.send_text("перший")
    await dialogue.send_text("/cancel")
    await fill_form(dialogue)
    assert "PNR0001" in await dialogue.press_button("Так")
    assert len(duffel.orders) == 1


async def test_live_offers_are_not_marked_as_made_up(dialogue, duffel):
    duffel.live_mode = True
    offers = await search_offers(dialogue)
    assert offers.count("· Duffel\n") == 2
    assert "несправжні" not in offers


async def test_birth_dates_must_fit_the_search_and_never_move_the_trip(dialogue, duffel):
    await search_offers(dialogue, "з Кракова до Барселони 14 травня, один дорослий і дитина 1 рік")
    await dialogue.press_button("1.")
    await dialogue.send_text("Olena Koval", "Lev Koval")
    for slip in ("20 травня", "народилась 14 травня", "1990", "31.02.1990", "14.05.90", "01.01.2031"):
        assert "не схоже на дату народження" in await dialogue.send_text(slip)
    await dialogue.send_text("14 травня 1990")
    await dialogue.press_button("Жіноча")
    assert "уже дорослий" in await dialogue.send_text("01.01.1999")
    assert "повних років: 2" in await dialogue.send_text("14.05.2025")
    await dialogue.send_text("15.05.2025", "хлопчик", *FORM[3:])
    assert dialogue.trip["date"] == "2027-05-14"
    await dialogue.press_button("Так")
    lev, olena = duffel.orders[0]["passengers"]
    assert olena["infant_passenger_id"] == lev["id"]


async def test_a_yes_button_expires_with_the_email_that_it_showed(dialogue, duffel):
    await fill_form(dialogue)
    old = dialogue.buttons
    assert "o1234567890123@example.com" in await dialogue.send_text("o1234567890123@example.com")
    assert "+380670000000" in dialogue.text
    dialogue.buttons = old
    await dialogue.press_button("Так")
    assert not duffel.orders


async def test_an_offer_that_cannot_be_held_says_so_before_any_details(dialogue, duffel):
    duffel.default_flights = [
        build_instant_payment_flight(),
        build_flight("200", passenger_identity_documents_required=True),
    ]
    assert "Лише з оплатою одразу" in await search_offers(dialogue)
    assert "а я спершу бронюю" in await dialogue.press_button("1.")
    assert "паспортні дані" in await dialogue.press_button("2.")
    assert dialogue.asks == "offer"


async def test_the_first_page_has_an_offer_that_can_be_held(dialogue, duffel):
    duffel.default_flights = [*(build_instant_payment_flight(hour=hour) for hour in range(5, 20)), build_flight("300")]
    await search_offers(dialogue)
    assert "300" in await dialogue.press_button("4.")
    assert dialogue.asks == "name"


async def test_unknown_airports_operators_and_landings_are_shown_and_filtered(dialogue, duffel):
    duffel.default_flights = [
        build_flight("10", airline="LO", operator="FR"),
        build_flight("20", airline="LO", operator="Q9", via=["XFW"], bags=[]),
        build_flight("30", landings=["NCE"]),
        build_flight("40", airline="LO", hour=15),
    ]
    offers = await search_offers(dialogue)
    for words in ("LO 90 виконує Ryanair", "Nowhere Air", "пересадка в XFW", "проміжна посадка в Ніцці", "невідомо"):
        assert words in offers
    assert "Ryanair\n" not in await search_offers(dialogue, "тільки не Ryanair")
    assert "XFW" in await search_offers(dialogue, "не через Відень")
    await search_offers(dialogue, "без пересадок")
    assert [button.title.split(" · ")[1] for button in dialogue.buttons[:-1]] == ["40\u00a0€"]
    assert len(duffel.searched) == 1


async def test_a_month_from_a_closed_city_is_sampled_and_the_reply_says_how(dialogue, duffel):
    reply = await search_offers(dialogue, "зі Львова до Барселони в червні, один дорослий")
    assert len(duffel.searched) == 8
    assert {text[-5:] for text in duffel.searched} == {"06-08", "06-23"}
    assert "Перевірено лише: 8 червня, 23 червня" in reply


async def test_finding_nothing_costs_few_more_searches(dialogue, duffel):
    duffel.default_flights = []
    reply = await search_offers(dialogue, "зі Львова до Лондона в червні бізнес-класом через Відень, один дорослий")
    assert "Не знайшлося" in reply and "Перевірено лише" in reply
    assert len(duffel.searched) <= 14


async def test_route_facts_take_two_searches_and_say_so(dialogue, duffel):
    assert "Перевірено лише: 11 березня, 15 березня" in await dialogue.send_text(
        "які авіакомпанії літають з Кракова до Барселони"
    )
    assert len(duffel.searched) == 2


async def test_an_outage_and_a_rate_limit_are_told_as_such(dialogue, duffel):
    duffel.refusals["create_offer_request"] = [
        build_error(503),
        build_rate_limit_error(duffel.now + timedelta(seconds=30)),
    ]
    assert "не відповідає" in await search_offers(dialogue)
    assert "забагато запитів" in await search_offers(dialogue)
    assert "ДЕМО" not in dialogue.text


async def test_a_partial_failure_is_told_beside_the_offers_and_is_never_no_flights(dialogue, duffel):
    duffel.refusals["create_offer_request"] = [build_error(503)]
    assert "Частина пошуку не вдалася" in await search_offers(
        dialogue, "з Кракова до Барселони в червні, один дорослий"
    )
    duffel.refusals["create_offer_request"] = [build_error(503)]
    assert "не відповідає" in await search_offers(dialogue, "до 5 євро")


async def test_an_expired_offer_is_found_again_and_takes_one_more_yes(dialogue, duffel):
    await fill_form(dialogue)
    dialogue.now = duffel.now = duffel.now + timedelta(minutes=31)
    assert "Ціна та сама" in await dialogue.press_button("Так")
    assert "PNR0001" in await dialogue.press_button("Так")


async def test_a_refused_phone_is_asked_for_again(dialogue, duffel):
    await fill_form(dialogue)
    duffel.refusals["create_order"] = [build_validation_error("invalid_phone_number")]
    assert "не прийняла цей номер" in await dialogue.press_button("Так")
    await dialogue.send_text("+48 500 000 000")
    assert "PNR0001" in await dialogue.press_button("Так")


async def test_no_order_of_answers_breaks_a_turn(dialogue, duffel):
    duffel.default_flights = [
        build_instant_payment_flight(),
        build_flight("110", via=["XFW"], landings=["PVD"]),
        build_flight("120"),
    ]
    texts = (*FORM, *FORM, "01.02.2022", "другий", "третій", "ні", "так", "на день пізніше", "з дитиною 5 років")
    rng = Random(0)
    await search_offers(dialogue)
    for _ in range(300):
        event = Text(rng.choice(texts)) if rng.random() < 0.8 else ButtonCallback(rng.choice(dialogue.buttons).payload)
        assert "Сталася помилка" not in await dialogue.send_event(event)
        if dialogue.asks in ("origin", "destination", "date"):
            await search_offers(dialogue)
