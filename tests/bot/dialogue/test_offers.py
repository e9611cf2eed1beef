import re

import pytest
from dialogue_client import REQUEST

CARD = re.compile(r"^(\d+)\. ([\d\u00a0]+)\u00a0€(.*)", re.MULTILINE)


def extract_prices(text):
    return [int(price.replace("\u00a0", "")) for _, price, _ in CARD.findall(text)]


async def test_offers_come_cheapest_first_in_pages_and_say_that_they_are_a_demo(dialogue):
    first, second = await dialogue.send_text(REQUEST), await dialogue.send_text("ще варіанти")
    cards = CARD.findall(first + "\n" + second)
    assert [int(number) for number, _, _ in cards] == list(range(1, 9))
    assert all("ДЕМО" in rest and "грн" not in rest for _, _, rest in cards)
    assert extract_prices(first) + extract_prices(second) == sorted(extract_prices(first) + extract_prices(second))


async def test_the_price_is_the_whole_partys(dialogue):
    alone = extract_prices(await dialogue.send_text(REQUEST))[0]
    assert extract_prices(await dialogue.send_text("нас троє"))[0] == pytest.approx(3 * alone, abs=2)
    assert "за 3 квитки" in dialogue.text


async def test_a_rejected_airline_never_appears(dialogue):
    assert "· Ryanair" in await dialogue.send_text(REQUEST)
    shown = [await dialogue.send_text(text) for text in ("тільки не райнейр", "ще", "ще", "до 5 євро")]
    assert "Найближчий варіант" in shown[-1]
    assert not any("· Ryanair" in text or "+ Ryanair" in text for text in shown)


async def test_a_range_shows_the_cheapest_days(dialogue):
    text = await dialogue.send_text("з Варшави до Лондона в червні, один дорослий")
    assert text.startswith("Найдешевші дні з Варшави до Лондона, 1–30 червня")
    assert len(set(re.findall(r"(\d+) червня:", text))) == 4


async def test_a_round_trip_shows_both_ways(dialogue):
    text = await dialogue.send_text("з Кракова до Рима 12 квітня, назад 19 квітня, один дорослий")
    assert text.count("🛫 пн, 12 квітня") == text.count("↩️ пн, 19 квітня") == 4


@pytest.mark.parametrize(
    ("limit", "action", "field"),
    [("до 5 євро", "relax_budget", "max_price"), ("тільки емірейтс", "relax_airline", "airline")],
)
async def test_with_no_result_the_limit_to_relax_is_named(dialogue, limit, action, field):
    assert "Найближчий варіант" in await dialogue.send_text(REQUEST, limit)
    assert dialogue.actions[-1] == action
    await dialogue.send_text("так")
    assert dialogue.asks == "offer"
    assert field not in dialogue.trip


async def test_a_closed_city_gets_airports_abroad_compared(dialogue):
    text = await dialogue.send_text("зі Львова в Барселону з дитиною в червні, якнайдешевше")
    assert "Небо України закрите" in text
    assert "Жешув ≈ 170 км" in text
    text = await dialogue.send_text("5 років")
    assert re.search(r"Жешув, ≈ 170 км дорогою: \d+", text)
    assert (dialogue.asks, dialogue.trip["origin"], dialogue.trip["passengers"]) == ("airport", "LWO", 2)
    await dialogue.send_text("Жешув")
    assert (dialogue.asks, dialogue.trip["origin"], dialogue.trip["destination"]) == ("offer", "RZE", "BCN")


async def test_a_closed_destination_is_compared_too(dialogue):
    assert "зручніше прилетіти" in await dialogue.send_text("з Лондона до Одеси 14 травня, один дорослий")
    await dialogue.press_button("Кишинів")
    assert (dialogue.trip["origin"], dialogue.trip["destination"]) == ("LON", "RMO")


async def test_a_pause_overnight_recaps_the_trip_and_searches_again(dialogue):
    await dialogue.send_text("з Варшави до Лондона 20 травня, один дорослий")
    await dialogue.advance_time(hours=14)
    assert "Ми зупинилися на такому: з Варшави до Лондона, 20 травня" in await dialogue.send_text("доброго ранку")
    assert dialogue.actions == ["search", "show_offers"]


async def test_one_known_age_is_not_given_to_every_child(dialogue):
    assert "2 дитини (серед них немовля)" in await dialogue.send_text(
        "з Відня до Рима, двоє дорослих, дитина і немовля"
    )
