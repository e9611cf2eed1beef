"""Staff at the command line and travellers in Telegram, on one store."""

import asyncio
import re
from datetime import date, timedelta

import pytest
from charters import read_workbook_rows, write_sheet
from processes import wait_until
from serving import run_service
from staff_chat import OKSANA, StaffChatClient, get_first_payload, wait_for_message
from typer.testing import CliRunner

from bot.assistant import Assistant
from bot.settings import Settings
from leleka.main import app

DAY = f"{date.today() + timedelta(20):%d.%m.%Y}"
HEADER = "Рейс;Звідки;Куди;Дата;Виліт;Приліт;Ціна;Валюта;Місць"
LAST_SEAT = f"PQ 7101;Кишинів;Анталія;{DAY};6:40;9:50;189,50;EUR;1"


@pytest.fixture
def leleka(store_settings):
    url = store_settings.redis_url
    runner = CliRunner(env={"LELEKA_HOME": str(store_settings.home), "REDIS_URL": url and url.get_secret_value()})

    async def run_command(*arguments):
        result = await asyncio.to_thread(runner.invoke, app, list(map(str, arguments)))
        return result.output + str(result.exception or "")

    return run_command


async def wait_for_reply(api, chat, send):
    seen = len(api.sent[chat])
    send()
    return (await wait_until(lambda: api.sent[chat][seen:]))[-1]


async def reach_confirmation(api, chat, name):
    reply = await wait_for_reply(api, chat, lambda: api.send_text(chat, f"з Кишинева до Анталії {DAY}, один дорослий"))
    while "Так" in reply["buttons"]:
        reply = await wait_for_reply(api, chat, lambda yes=reply: api.press_button(chat, get_first_payload(yes)))
    assert "189,50\u00a0€" in reply["text"]
    api.press_button(chat, get_first_payload(reply))
    api.send_text(chat, name)
    api.send_text(chat, "+380670000000")
    return await wait_for_message(api, chat, "Забронювати за")


async def test_the_agencys_whole_day(api, store_settings, leleka, tmp_path):
    room, names = StaffChatClient(api), {1: "OLENA KOVAL", 2: "IVAN BONDAR"}
    assistant = Assistant.from_settings(Settings(home=store_settings.home, exploration=0, staff_chat=room.id))
    async with run_service(store_settings, assistant, **api.settings, staff_chat=room.id):
        sheet = write_sheet(tmp_path, LAST_SEAT, header=HEADER, encoding="cp1251")
        assert "Imported. Rows: 1." in await leleka("timetable", "import", sheet)

        questions = {chat: await reach_confirmation(api, chat, name.title()) for chat, name in names.items()}
        for chat, question in questions.items():
            api.press_button(chat, get_first_payload(question))
        await wait_until(
            lambda: all(re.search("Заброньовано|немає в продажу", "".join(api.list_texts(chat))) for chat in names)
        )
        (winner,) = (chat for chat in names if "Заброньовано" in "".join(api.list_texts(chat)))
        (listed,) = (await leleka("holds", "list")).splitlines()
        code = listed.split()[0]
        assert names[winner] in listed

        api.send_text(winner, "/manager")
        card = await room.wait_for_message("потрібен менеджер")
        assert code in card["text"]
        room.press_button(OKSANA, card)
        room.reply_to_note(OKSANA, await room.wait_for_message("веде Оксана"), "Оплату отримали")
        await wait_for_message(api, winner, "Оплату отримали")
        assert await leleka("holds", "confirm", code.lower()) == f"{code} is confirmed.\n"
        withheld = await room.wait_for_message(f"Менеджер підтвердив бронь {code}")
        assert "Оплату отримали" in api.list_texts(winner)[-1]  # The bot is silent during the handoff.
        room.press_button(OKSANA, withheld)
        await wait_for_message(api, winner, f"Менеджер підтвердив бронь {code}")

        await leleka("holds", "export", tmp_path / "holds.xlsx")
        _, row = read_workbook_rows(tmp_path / "holds.xlsx")
        assert row[:6] == [code, "підтверджено", names[winner], "+380670000000", 1, "PQ 7101"]

        report = await leleka(
            "timetable", "import", write_sheet(tmp_path, LAST_SEAT.replace("6:40", "7:15"), header=HEADER)
        )
        assert f"{code} confirmed" in report
        change = f"було PQ 7101 RMO-AYT {DAY} 06:40–09:50, стало PQ 7101 RMO-AYT {DAY} 07:15–09:50"
        assert change in report
        assert code in (await room.wait_for_message(change))["text"]
        await leleka("holds", "cancel", code)
        await wait_for_message(api, winner, f"Менеджер скасував бронь {code}")
        assert "07:15" in (await reach_confirmation(api, 3, "Sofia Bondar"))["text"]


async def test_a_dry_run_and_a_bad_file_change_nothing(leleka, store, tmp_path):
    template = tmp_path / "timetable.xlsx"
    await leleka("timetable", "template", template)
    assert "already exists" in await leleka("timetable", "template", template)
    assert "nothing was changed. Rows: 3." in await leleka("timetable", "import", template, "--dry-run")
    bad = write_sheet(tmp_path, LAST_SEAT, LAST_SEAT.replace("Кишинів", "Лондон"), header=HEADER)
    report = await leleka("timetable", "import", bad)
    assert report.startswith("клітинка B3 «Звідки»: «Лондон» може означати кілька аеропортів")
    assert "Нічого не імпортовано" in report
    assert await leleka("holds", "confirm", "LK-1") == "No hold has the code 'LK-1'."
    assert [row async for row in store.dump_rows()] == []
