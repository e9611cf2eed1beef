import os
import subprocess
import sys
from contextlib import suppress

import httpx
import pytest
from dialogue_client import REQUEST, open_dialogue
from processes import find_free_port, wait_until

from bot.assistant import Assistant
from common.errors import InputError

ACTIONS = """
from rasa_sdk import Action
from rasa_sdk.events import ConversationPaused, SlotSet

import bot.actions.holds, bot.actions.search

class Transfer(Action):
    def name(self):
        return "action_transfer"

    async def run(self, dispatcher, tracker, domain):
        count = (tracker.get_slot("count") or 0) + 1
        text = f"Трансфер {count} у {tracker.get_slot('destination')}"
        text += "".join(f" для {value}" for value in tracker.get_latest_entity_values("seats"))
        buttons = [{"title": "Ще раз", "payload": "/transfer"}]
        buttons.append({"title": "Двоє", "payload": '/ground_service{"seats":2}'})
        dispatcher.utter_message(text=text, buttons=buttons)
        return [SlotSet("count", count)]

class Pause(Action):
    def name(self):
        return "action_pause"

    async def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(text="never sent")
        return [ConversationPaused()]
"""
BINDINGS = """
intents: {ground_service: action_transfer}
commands:
  transfer: {action: action_transfer, description: Трансфер}
  pause: {action: action_pause, description: Пауза}
"""


def is_healthy(port):
    with suppress(httpx.TransportError):
        return httpx.get(f"http://127.0.0.1:{port}/health").is_success


@pytest.fixture
def home(sqlite_settings):
    sqlite_settings.home.mkdir()
    (sqlite_settings.home / "agency_actions.py").write_text(ACTIONS, "utf-8")
    return sqlite_settings.home


@pytest.fixture(params=["in process", "action server"])
async def bound(request, home):
    if request.param == "in process":
        (home / "actions.yaml").write_text("module: agency_actions" + BINDINGS, "utf-8")
        yield
        return
    port = find_free_port()
    where = f"url: http://127.0.0.1:{port}/webhook\nremote: [action_search_flights, action_hold_offer]"
    (home / "actions.yaml").write_text(where + BINDINGS, "utf-8")
    command = [sys.executable, "-m", "rasa_sdk", "--actions", "agency_actions", "--port", str(port)]
    environment = os.environ | {"SANIC_HOST": "127.0.0.1", "LELEKA_HOME": str(home)}
    with subprocess.Popen(command, cwd=home, env=environment, stderr=subprocess.DEVNULL) as server:
        try:
            await wait_until(lambda: is_healthy(port))
            yield
        finally:
            server.terminate()


async def test_a_custom_action_answers_its_intent_and_command(bound, sqlite_settings, caplog):
    assistant = Assistant.from_settings(sqlite_settings)
    assert assistant.commands["transfer"] == "Трансфер"
    async with open_dialogue(assistant, sqlite_settings) as dialogue:
        assert "Трансфер 1 у LON" in await dialogue.send_text(REQUEST, "як доїхати з аеропорту до центру міста")
        assert "Трансфер 2 у LON" in await dialogue.press_button("Ще раз")
        assert "Трансфер 3 у LON для 2" in await dialogue.press_button("Двоє")

        assert "never sent" not in await dialogue.send_text("/pause")
        assert "the event `pause` is not supported" in caplog.text

        await dialogue.reach_confirmation("повтори")
        assert "Заброньовано" in await dialogue.send_text("так")


@pytest.mark.parametrize(
    ("bindings", "cause"),
    [
        ("module: agency_actions\nintents: {meal: action_lunch}", "does not define action_lunch"),
        ("module: no_such_module", "importing `no_such_module` failed"),
        ("module: agency_actions\nintents: {diner: action_transfer}", "no intent `diner`"),
        ("module: agency_actions\ncommands: {Таксі: {action: action_transfer, description: x}}", "`Таксі`"),
        ("modul: agency_actions", "modul"),
    ],
)
def test_bad_bindings_stop_the_start_with_the_cause(home, sqlite_settings, bindings, cause):
    (home / "actions.yaml").write_text(bindings, "utf-8")
    with pytest.raises(InputError, match=cause):
        Assistant.from_settings(sqlite_settings)
