import pytest

from bot.settings import Settings, load_settings
from common.errors import InputError


@pytest.fixture
def env_file(tmp_path, monkeypatch):
    monkeypatch.setitem(Settings.model_config, "env_file", str(tmp_path / ".env"))
    return tmp_path / ".env"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_quotes_comments_and_other_programs_lines(env_file, encoding):
    lines = [
        "LELEKA_HOLD_HOURS = 36 # hours",
        "# LELEKA_HOLD_DAYS: 5",
        'OTHER="unrelated" text',
        """export LELEKA_CONTACT='"Обрій", кімната #4' # office""",
    ]
    env_file.write_bytes("\r\n".join(lines).encode(encoding))
    settings = load_settings()
    assert (settings.hold_hours, settings.contact) == (36, '"Обрій", кімната #4')


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("LELEKA_CONTACT=Каса".encode("cp1251"), "save it as UTF-8"),
        ("LELEKA_HOLD_HOURS=5".encode("utf-16"), "save it as UTF-8"),
        ("LELEKA_HOLD_HOURS=5".encode("utf-16-le"), "save it as UTF-8"),
        ("A=1\n\nLELEKA_CONTACT=кімната # 4".encode(), "line 3: LELEKA_CONTACT would be cut"),
        (b"LELEKA_HTTP_TOKEN=hidden #hidden", "LELEKA_HTTP_TOKEN would be cut"),
        (b'LELEKA_CONTACT="hidden" hidden', "line 1: LELEKA_CONTACT has an unclosed quote or text after"),
        (b"TELEGRAM_BOT_TOKEN='hidden", "TELEGRAM_BOT_TOKEN has an unclosed quote"),
        (b"TELEGRAM_BOT_TOKEN: hidden", "as TELEGRAM_BOT_TOKEN=value"),
        (b"LELEKA_STAF_CHAT=-1", "LELEKA_STAF_CHAT is not a setting; the nearest one is LELEKA_STAFF_CHAT"),
        (b"LELEKA_REDIS_URL=hidden", "the nearest one is REDIS_URL"),
    ],
)
def test_misread_line_gets_a_one_line_error_without_its_value(env_file, content, cause):
    env_file.write_bytes(content)
    with pytest.raises(InputError, match=cause) as raised:
        load_settings()
    assert "\n" not in str(raised.value) and "hidden" not in str(raised.value)


def test_unrelated_name_in_the_environment_gets_a_warning(monkeypatch, caplog):
    monkeypatch.setenv("LELEKA_PORT_80_TCP", "1")
    load_settings()
    assert "LELEKA_PORT_80_TCP is not a setting" in caplog.text
