"""One JSON object a line on standard error, with secrets removed from every part of it, tracebacks included."""

import json
import logging
import re
import sys
from collections.abc import Iterable
from datetime import UTC, datetime
from urllib.parse import quote, unquote

from pydantic import SecretStr

from bot.settings import Settings

REDACTED = "[redacted]"
URL_PASSWORD = re.compile(r"://[^:/]*:(.+)@|[?&]password=([^&]+)")
STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}
# Below WARNING these log every URL, text and chat id.
VERBOSE_LOGGERS = ("httpx", "httpcore", "telegram", "rasa_sdk", "redis", "aiohttp")


class JsonFormatter(logging.Formatter):
    def __init__(self, secrets: Iterable[str]) -> None:
        super().__init__()
        variants = {variant for secret in secrets for variant in (secret, quote(secret, safe=""), unquote(secret))}
        self._secrets = sorted(variants, key=len, reverse=True)

    def format(self, record: logging.LogRecord) -> str:
        fields = {name: value for name, value in vars(record).items() if name not in STANDARD_FIELDS}
        if record.exc_info:
            fields["traceback"] = self.formatException(record.exc_info)
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": self._redact_value(record.getMessage()),
        }
        return json.dumps(
            line | {name: self._redact_value(value) for name, value in fields.items()}, ensure_ascii=False
        )

    def _redact_value(self, value: object) -> object:
        if isinstance(value, int | float | None):
            return value
        text = str(value)
        for secret in self._secrets:
            text = text.replace(secret, REDACTED)
        return text


def list_secrets(settings: Settings) -> list[str]:
    """Every secret setting, and the password inside any that is a URL."""
    secrets = [value.get_secret_value() for _, value in settings if isinstance(value, SecretStr)]
    return secrets + [match[1] or match[2] for secret in secrets for match in URL_PASSWORD.finditer(secret)]


def configure_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter(list_secrets(settings)))
    logging.basicConfig(level=settings.log_level, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in VERBOSE_LOGGERS:
        logging.getLogger(name).setLevel(logging.WARNING)
    sys.excepthook = lambda *error: logging.getLogger("leleka").critical("Stopped by an error", exc_info=error)
