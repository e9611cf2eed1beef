"""The agency's settings: one store value, which staff edit and every worker reads."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import partial

from msgspec import Struct, field
from msgspec.structs import replace

from bot.store.base import Store
from bot.store.transaction import Transaction, run_transaction
from common import texts
from common.errors import InputError
from common.versioning import VersionedFormat
from flights.agency_terms import AgencyTerms
from flights.details import PassengerField
from flights.rates import OTHER_CURRENCIES

SETTINGS_KEY = "agency:settings"
MAX_NAME_LENGTH = 64
MAX_GREETING_LENGTH = 1000
MAX_MARKUP_PERCENT = 100
MAX_MARKUP_AMOUNT = 100_000
MAX_REMINDER_HOURS = 168
MARKUP_CURRENCIES = ("UAH", "EUR", *OTHER_CURRENCIES)
FLAG_SPELLINGS = {
    **dict.fromkeys(("true", "yes", "on", "1", "так"), True),
    **dict.fromkeys(("false", "no", "off", "0", "ні"), False),
}

format_text = partial(texts.format_text, "agency")


class AgencySettings(Struct, frozen=True):
    name: str = field(default_factory=partial(format_text, "default_name"))
    greeting: str = ""  # Empty selects the built-in greeting.
    markup_percent: Decimal = Decimal(0)
    markup_amount: Decimal = Decimal(0)  # For each seat, in `markup_currency`.
    markup_currency: str = "UAH"
    is_timetable_marked_up: bool = True  # False if the timetable already has the sale prices.
    requires_birth_date: bool = False
    requires_gender: bool = False
    requires_passport: bool = False  # Its number, its expiry date and the citizenship.
    reminder_hours: int = 24  # Before each departure. 0 disables reminders.

    @property
    def terms(self) -> AgencyTerms:
        flags = {
            PassengerField.BIRTH_DATE: self.requires_birth_date,
            PassengerField.GENDER: self.requires_gender,
            PassengerField.PASSPORT: self.requires_passport,
        }
        required_fields = tuple(name for name, is_required in flags.items() if is_required)
        return AgencyTerms(
            self.markup_percent, self.markup_amount, self.markup_currency, self.is_timetable_marked_up, required_fields
        )


SETTINGS_FORMAT = VersionedFormat("the agency's settings", AgencySettings)


class InvalidSettingsError(InputError):
    """`errors` has a Ukrainian message for each invalid field."""

    def __init__(self, errors: Mapping[str, str]) -> None:
        super().__init__(" ".join(errors.values()))
        self.errors = errors


class SettingsChange(Struct, frozen=True):
    previous: AgencySettings
    current: AgencySettings


def decode_agency_settings(content: bytes | None) -> AgencySettings:
    """A corrupt value raises `InputError`, because the defaults would sell with no markup."""
    try:
        return AgencySettings() if content is None else SETTINGS_FORMAT.decode(content)
    except ValueError:
        raise InputError(format_text("error.corrupt")) from None


async def read_agency_settings(store: Store) -> AgencySettings:
    return decode_agency_settings(await store.get_value(SETTINGS_KEY))


async def update_agency_settings(store: Store, changes: Mapping[str, object]) -> SettingsChange:
    """Apply `changes`, by field name, or raise `InvalidSettingsError`. Values may be the strings that staff typed."""
    return await run_transaction(store, partial(write_agency_settings, changes=changes))


async def write_agency_settings(transaction: Transaction, changes: Mapping[str, object]) -> SettingsChange:
    """`update_agency_settings` as a part of `transaction`. A corrupt value is replaced."""
    values = _parse_changes(changes)
    try:
        previous = await transaction.read_value(SETTINGS_KEY, SETTINGS_FORMAT) or AgencySettings()
    except ValueError:
        previous = AgencySettings()
    transaction.write_value(SETTINGS_KEY, current := replace(previous, **values))
    return SettingsChange(previous, current)


def _parse_changes(changes: Mapping[str, object]) -> dict[str, object]:
    values, errors = {}, {}
    for name, value in changes.items():
        if name not in _PARSERS:
            errors[name] = format_text("error.unknown_field", name=name, names=", ".join(_PARSERS))
            continue
        try:
            values[name] = _PARSERS[name]("" if value is None else str(value).strip())
        except ValueError as error:
            errors[name] = f"{format_text(f'field.{name}')}: {error}"
    if errors:
        raise InvalidSettingsError(errors)
    return values


def _parse_text(text: str, max_length: int) -> str:
    text = "\n".join(text.replace("\t", " ").splitlines())
    if len(text) > max_length:
        raise ValueError(format_text("error.too_long", limit=max_length, length=len(text)))
    if any(unicodedata.category(character) in ("Cc", "Co", "Cs") for character in text.replace("\n", "")):
        raise ValueError(format_text("error.control_character"))
    return text


def _parse_name(text: str) -> str:
    name = _parse_text(" ".join(text.split()), MAX_NAME_LENGTH)
    if name and not any(map(str.isalnum, name)):
        raise ValueError(format_text("error.no_letters"))
    return name or AgencySettings().name


def _parse_decimal(text: str, limit: int, suffix: str = "") -> Decimal:
    digits = re.sub(r"(?<=\d)\s(?=\d{3}\b)", "", text.removesuffix(suffix).strip()).replace(",", ".") or "0"
    if not re.fullmatch(r"[0-9]{1,9}(?:\.[0-9]{1,2})?", digits) or Decimal(digits) > limit:
        raise ValueError(format_text("error.decimal", limit=limit, value=text[:MAX_NAME_LENGTH]))
    return Decimal(digits)


def _parse_hours(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,3}", text) or int(text) > MAX_REMINDER_HOURS:
        raise ValueError(format_text("error.integer", limit=MAX_REMINDER_HOURS, value=text[:MAX_NAME_LENGTH]))
    return int(text)


def _parse_currency(text: str) -> str:
    if text.upper() not in MARKUP_CURRENCIES:
        raise ValueError(format_text("error.choice", choices=", ".join(MARKUP_CURRENCIES)))
    return text.upper()


def _parse_flag(text: str) -> bool:
    if text.lower() not in FLAG_SPELLINGS:
        raise ValueError(format_text("error.choice", choices=", ".join(FLAG_SPELLINGS)))
    return FLAG_SPELLINGS[text.lower()]


_PARSERS: dict[str, Callable[[str], object]] = {
    "name": _parse_name,
    "greeting": partial(_parse_text, max_length=MAX_GREETING_LENGTH),
    "markup_percent": partial(_parse_decimal, limit=MAX_MARKUP_PERCENT, suffix="%"),
    "markup_amount": partial(_parse_decimal, limit=MAX_MARKUP_AMOUNT),
    "markup_currency": _parse_currency,
    "is_timetable_marked_up": _parse_flag,
    "requires_birth_date": _parse_flag,
    "requires_gender": _parse_flag,
    "requires_passport": _parse_flag,
    "reminder_hours": _parse_hours,
}
