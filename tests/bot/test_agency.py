from decimal import Decimal

import pytest

from bot.agency import (
    SETTINGS_KEY,
    AgencySettings,
    InvalidSettingsError,
    format_text,
    read_agency_settings,
    update_agency_settings,
)
from bot.store import open_store
from common.errors import InputError


@pytest.fixture
async def sqlite_store(sqlite_settings):
    async with open_store(sqlite_settings) as opened:
        yield opened


async def test_an_update_changes_only_the_given_fields(store):
    assert await read_agency_settings(store) == AgencySettings(name="Лелека")
    await update_agency_settings(store, {"name": "  Мандри \n Плюс ", "markup_percent": "7,5 %"})
    change = await update_agency_settings(
        store, {"markup_amount": "1 200", "markup_currency": "uah", "requires_passport": True, "greeting": "А\r\nБ"}
    )
    assert change.previous == AgencySettings(name="Мандри Плюс", markup_percent=Decimal("7.5"))
    assert change.current == await read_agency_settings(store)
    assert change.current == AgencySettings("Мандри Плюс", "А\nБ", Decimal("7.5"), 1200, requires_passport=True)
    assert (await update_agency_settings(store, {"name": ""})).current.name == "Лелека"


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("name", "я" * 65, "не більше 64, а тут 65"),
        ("name", "!!!", "хоча б одна літера"),
        ("greeting", "Вітаю\x00", "недруковані"),
        ("greeting", "\ud800", "недруковані"),
        *(("markup_percent", value, "від 0 до 100") for value in ("-1", "101", "NaN", "1e1", "1.005", True, [5])),
        ("markup_amount", "1,200", "двох знаків"),
        ("markup_currency", "RUB", "UAH, EUR"),
        ("requires_passport", "можливо", "так"),
        ("reminder_hours", 1.5, "ціле число від 0 до 168"),
    ],
)
async def test_an_invalid_value_names_its_field_and_saves_nothing(sqlite_store, name, value, expected):
    with pytest.raises(InvalidSettingsError, match=expected) as raised:
        await update_agency_settings(sqlite_store, {"requires_gender": True, name: value})
    assert list(raised.value.errors) == [name]
    assert raised.value.errors[name].startswith(format_text(f"field.{name}"))
    assert await read_agency_settings(sqlite_store) == AgencySettings()


async def test_an_unknown_field_is_rejected_with_the_known_ones(sqlite_store):
    with pytest.raises(InvalidSettingsError, match=", ".join(AgencySettings.__struct_fields__)):
        await update_agency_settings(sqlite_store, {"markup": 5})


async def test_a_corrupt_record_is_an_error_until_it_is_saved_again(sqlite_store):
    await sqlite_store.set_value(SETTINGS_KEY, b"{")
    with pytest.raises(InputError, match="пошкоджено"):
        await read_agency_settings(sqlite_store)
    await update_agency_settings(sqlite_store, {"markup_percent": 5})
    assert (await read_agency_settings(sqlite_store)).markup_percent == 5
