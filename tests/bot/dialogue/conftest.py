import pytest
from controllable_source import ControllableSource, create_assistant
from dialogue_client import open_dialogue


@pytest.fixture
def source():
    return ControllableSource()


@pytest.fixture
async def controlled_dialogue(source, sqlite_settings, monkeypatch):
    """A conversation on `source`."""
    monkeypatch.setattr("bot.runtime.turn.EFFECT_RETRY_DELAYS", ())
    async with open_dialogue(create_assistant(source, sqlite_settings), sqlite_settings) as opened:
        yield opened
