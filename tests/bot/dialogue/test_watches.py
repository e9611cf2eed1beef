from decimal import Decimal

import pytest

REQUEST = "з Варшави до Лондона 20 березня, один дорослий"


async def test_each_real_drop_gets_one_message(controlled_dialogue, source):
    assert "дешевше за 100\u00a0€" in await controlled_dialogue.send_text(REQUEST, "напиши, коли подешевшає")
    told = []
    for price in (100, 90, 90, 120, 95, 80):
        source.price = Decimal(price)
        told.append("Подешевшало" in await controlled_dialogue.advance_time(hours=6))
    assert told == [False, True, False, False, False, True]
    await controlled_dialogue.send_text("/cancel")
    await controlled_dialogue.press_button("Варшава")
    assert "найнижча ціна 80\u00a0€" in await controlled_dialogue.send_text("/watches")


async def test_a_drop_leads_back_to_its_trip(controlled_dialogue, source):
    await controlled_dialogue.send_text(REQUEST, "напиши, коли подешевшає", "/cancel")
    source.price = Decimal(50)
    await controlled_dialogue.advance_time(hours=6)
    await controlled_dialogue.press_button("Показати")
    assert (controlled_dialogue.asks, controlled_dialogue.trip["date"]) == ("offer", "2027-03-20")


async def test_a_watch_asked_for_early_starts_with_the_first_price(controlled_dialogue):
    assert "Стежитиму" in await controlled_dialogue.send_text("з Варшави до Лондона", "стеж за ціною")
    assert "Стежу за рейсами" in await controlled_dialogue.send_text("20 березня", "1")


@pytest.mark.parametrize("ending", ["stopped", "flown", "outage"])
async def test_a_watch_is_silent(controlled_dialogue, source, ending):
    await controlled_dialogue.send_text(REQUEST, "напиши, коли подешевшає")
    source.price, source.is_down = Decimal(50), ending == "outage"
    if ending == "stopped":
        assert "Більше не стежу" in await controlled_dialogue.send_text("більше не стеж за ціною")
    assert await controlled_dialogue.advance_time(days=11 if ending == "flown" else 1) == ""


async def test_watching_the_offers_on_screen_leaves_them_open_without_a_reminder(controlled_dialogue):
    await controlled_dialogue.send_text(REQUEST)
    assert (await controlled_dialogue.send_text("напиши, коли подешевшає")).startswith("🔔")
    assert controlled_dialogue.asks == "offer"
