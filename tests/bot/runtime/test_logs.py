import json
import logging
import sys

from bot.runtime.logs import JsonFormatter, list_secrets
from bot.settings import Settings


def test_secrets_leave_messages_fields_and_tracebacks():
    settings = Settings(TELEGRAM_BOT_TOKEN="42:SECRET", REDIS_URL="redis://:SECRET%2Fb@127.0.0.1", http_token='S"ECRET')
    try:
        raise OSError("POST /bot42%3ASECRET/getMe")
    except OSError:
        fields = {"msg": "at %s", "args": ("/bot42:SECRET/",), "exc_info": sys.exc_info(), "attempt_count": 2}
    record = logging.makeLogRecord(fields | {"error": ValueError("SECRET/b"), "header": 'Bearer S"ECRET'})
    line = json.loads(JsonFormatter(list_secrets(settings)).format(record))
    assert "ECRET" not in repr(line)
    assert (line["message"], line["error"], line["attempt_count"]) == ("at /bot[redacted]/", "[redacted]", 2)
    assert line["traceback"].endswith("OSError: POST /bot[redacted]/getMe")
