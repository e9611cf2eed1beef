"""Settings, from the environment or `.env`."""

import os
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field, HttpUrl, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from bot.env_file import check_env_file, check_variable_names
from common.errors import InputError

LOOPBACK = ("127.0.0.1", "::1", "localhost")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="LELEKA_", env_file=".env", env_ignore_empty=True, extra="ignore")

    home: Path = Field(default_factory=lambda: Path.home() / ".leleka")
    device: Literal["auto", "cpu", "cuda"] = "auto"
    model: Path | None = None
    qa_model: Path | None = None
    policy: Literal["learned", "rules"] = "learned"
    policy_model: Path | None = None
    exploration: float = Field(default=0.05, ge=0, le=0.5)
    timezone: ZoneInfo = ZoneInfo("Europe/Kyiv")
    contact: str | None = Field(default=None, max_length=200)
    staff_chat: int | None = None
    staff_wait_minutes: int = Field(default=15, ge=1, le=1440)
    staff_idle_minutes: int = Field(default=60, ge=1, le=1440)

    redis_url: SecretStr | None = Field(default=None, validation_alias="REDIS_URL")
    redis_allow_data_loss: bool = False
    state_days: float = Field(default=30, gt=0, le=3650)
    hold_days: float = Field(default=180, gt=0, le=3650)
    hold_hours: float = Field(default=24, gt=0, le=720)
    holds_per_chat: int = Field(default=3, ge=1)
    log_days: float = Field(default=90, ge=0, le=3650)

    telegram_bot_token: SecretStr | None = Field(default=None, validation_alias="TELEGRAM_BOT_TOKEN")
    telegram_api_url: HttpUrl = Field(default=HttpUrl("https://api.telegram.org"), validation_alias="TELEGRAM_API_URL")
    telegram_payment_token: SecretStr | None = Field(default=None, validation_alias="TELEGRAM_PAYMENT_TOKEN")
    payment_details: str | None = Field(default=None, max_length=1000)
    terms: str | None = Field(default=None, max_length=3000)
    webhook_url: HttpUrl | None = None
    webhook_secret: SecretStr | None = None
    user_messages_per_minute: int = Field(default=60, ge=0)
    chat_sends_per_second: float = Field(default=1, gt=0, le=10_000)
    sends_per_second: float = Field(default=30, gt=0, le=10_000)

    duffel_access_token: SecretStr | None = Field(default=None, validation_alias="DUFFEL_ACCESS_TOKEN")
    duffel_api_url: HttpUrl = Field(default=HttpUrl("https://api.duffel.com"), validation_alias="DUFFEL_API_URL")
    duffel_searches_per_hour: int = Field(default=600, ge=20)

    rates_url: HttpUrl | None = None

    http_port: int | None = Field(default=None, ge=1, le=65535)
    http_host: str = "127.0.0.1"
    http_token: SecretStr | None = None
    http_messages_per_minute: int = Field(default=600, ge=0)

    desk_secret: SecretStr | None = None
    desk_port: int | None = Field(default=None, ge=1, le=65535)
    desk_host: str = "127.0.0.1"
    desk_names: str = ""
    backup_directory: Path | None = None

    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"

    @property
    def sqlite_store(self) -> Path:
        return self.home / "chats.sqlite3"

    @property
    def knowledge_index(self) -> Path:
        return self.home / "knowledge.db"


def load_settings() -> Settings:
    """Raise `InputError` for an invalid value, a misspelt name, or a line of `.env` that would be misread."""
    known_names = {
        get_variable_name(str(field.validation_alias or name)) for name, field in Settings.model_fields.items()
    }
    env_file = Settings.model_config["env_file"]
    has_env_file = isinstance(env_file, str) and Path(env_file).is_file()
    assigned_names = check_env_file(Path(str(env_file)), known_names) if has_env_file else []
    check_variable_names((*os.environ, *assigned_names), known_names)
    try:
        return Settings()
    except ValidationError as error:
        messages = (f"{get_variable_name(str(issue['loc'][0]))}: {issue['msg']}" for issue in error.errors())
        raise InputError("; ".join(messages)) from None


def get_variable_name(field: str) -> str:
    """Return the environment variable of `field`. An upper-case `field` is a validation alias, which has no prefix."""
    return field if field.isupper() else f"LELEKA_{field.upper()}"
