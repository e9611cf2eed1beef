import re
from decimal import Decimal

import pytest
from dialogue_client import REQUEST

from bot.messages import ButtonCallback

CODE = re.compile(r"DEMO-\w+")


async def test_a_traveller_chooses_holds_lists_and_cancels(dialogue):
    offers = await dialogue.send_text(REQUEST)
    second = re.search(r"^2\. (.+\n.+)", offers, re.MULTILINE)[1]
    assert second in await dialogue.send_text("другий")
    assert "OLENA KOVAL (імʼя OLENA, прізвище KOVAL)\n📞 +380670000000" in await dialogue.send_text(
        "Олена Коваль", "067 000 00 00"
    )
    held = await dialogue.send_text("так")
    assert second in held
    assert "Бронь діє до" in held
    code = CODE.search(held)[0]
    assert code in await dialogue.send_text("мої броні")
    assert await dialogue.send_text("скасуй бронь", "ні") == "Бронь залишається."
    assert await dialogue.send_text("скасуй бронь", "так") == f"Бронь {code} скасовано."
    assert await dialogue.send_text("/holds") == "Чинних броней у вас немає."


async def test_the_form_asks_for_every_passenger(dialogue):
    await dialogue.send_text("з Варшави до Лондона завтра, троє дорослих")
    assert "Пасажир 1 з 3" in await dialogue.press_button("1.")
    assert "Пасажир 3 з 3" in await dialogue.send_text("Sofia Bondar, Ivan Bondar")
    await dialogue.send_text("Софія Бондар")
    assert (dialogue.asks, dialogue.trip["destination"]) == ("phone", "LON")


async def test_a_double_tap_makes_one_hold(controlled_dialogue, source):
    await controlled_dialogue.reach_confirmation()
    yes = ButtonCallback(controlled_dialogue.get_payload("Так"))
    await controlled_dialogue.send_event(yes)
    assert "уже оформлено" in await controlled_dialogue.send_event(yes)
    await controlled_dialogue.send_text("так")
    assert len(source.keys) == 1


@pytest.mark.parametrize("interruption", ["ні, краще з Кракова", "другий", "/cancel", "/forget"])
async def test_a_yes_button_for_another_offer_explains_itself(controlled_dialogue, source, interruption):
    await controlled_dialogue.reach_confirmation()
    yes = ButtonCallback(controlled_dialogue.get_payload("Так"))
    await controlled_dialogue.send_text(interruption)
    assert "кнопка застаріла" in await controlled_dialogue.send_event(yes)
    assert source.keys == []


@pytest.mark.parametrize(
    "text", ["яка завтра погода в Лондоні?", "🙂", "так, але з Кракова", "а скільки коштує багаж?"]
)
async def test_only_a_plain_yes_holds(controlled_dialogue, source, text):
    await controlled_dialogue.reach_confirmation()
    await controlled_dialogue.send_text(text)
    assert source.keys == []


async def test_a_new_price_needs_a_new_yes(controlled_dialogue, source):
    await controlled_dialogue.reach_confirmation()
    old_yes = ButtonCallback(controlled_dialogue.get_payload("Так"))
    source.price = Decimal(130)
    assert "Забронювати за 130\u00a0€?" in await controlled_dialogue.send_event(old_yes)
    await controlled_dialogue.send_event(old_yes)
    assert source.keys == []
    assert "Заброньовано" in await controlled_dialogue.press_button("Так")


async def test_an_offer_that_is_gone_leads_to_a_new_search(controlled_dialogue, source):
    await controlled_dialogue.reach_confirmation()
    source.is_sold_out = True
    assert "вже немає в продажу" in await controlled_dialogue.send_text("так")
    assert controlled_dialogue.asks == "offer"


async def test_an_outage_is_called_an_outage_and_can_be_tried_again(controlled_dialogue, source):
    source.is_down = True
    assert "не відповідає" in await controlled_dialogue.send_text(REQUEST)
    source.is_down = False
    await controlled_dialogue.reach_confirmation("повтори")
    source.is_down = True
    assert "Не вдалося отримати підтвердження" in await controlled_dialogue.send_text("так")
    source.is_down = False
    assert "Заброньовано" in await controlled_dialogue.send_text("так")


async def test_an_expired_hold_leaves_the_list(dialogue):
    await dialogue.reach_confirmation("з Варшави до Лондона 20 травня, один дорослий")
    await dialogue.send_text("так")
    await dialogue.advance_time(hours=25)
    assert await dialogue.send_text("/holds") == "Чинних броней у вас немає."
