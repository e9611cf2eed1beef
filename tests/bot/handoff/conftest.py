import pytest
from staff_chat import STAFF_CHAT

from bot.assistant import Assistant
from bot.settings import Settings


@pytest.fixture(scope="session")
def staffed(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    return Assistant.from_settings(Settings(home=home, staff_chat=STAFF_CHAT, contact="@agency_desk", exploration=0))
