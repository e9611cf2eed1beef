"""The agency's settings, as a traveller meets them."""

from datetime import date
from decimal import Decimal

import pytest
from charters import NOW, OUTBOUND_ROW, SINGLE_ADULT_QUERY, import_rows
from dialogue_client import REQUEST, open_dialogue
from duffel_offers import build_flight
from msgspec.structs import replace

from bot.admin.privacy import get_storable_text
from bot.agency import update_agency_settings
from bot.assistant import Assistant
from bot.handoff.records import Transcript
from bot.handoff.transcript import append_entry
from bot.settings import Settings
from flights.details import Details, Passport

NAME, PHONE, PASSPORT = "Olena Koval", "+380 67 000 00 00", "FA123456 14.05.2032 Україна"
DUFFEL_FORM = (NAME, "14.05.1990", "жіноча", "olena@example.com", PHONE)
PAIR = replace(SINGLE_ADULT_QUERY, adults=2)


@pytest.fixture
async def configure(assistant, dialogue):
    """Change the settings under the running assistant."""
    store = assistant.services.booking_services.lazy_store.store

    async def update_settings(**changes):
        await update_agency_settings(store, changes)
        assistant.services.agency.attach_store(store)  # Skips the one-second reload interval.

    yield update_settings
    await update_settings(name="", greeting="")
    await assistant.services.agency.reload_if_changed()
    assistant.services.agency.attach_store(None)


async def select_first_offer(dialogue, request=REQUEST):
    await dialogue.send_text(request)
    await dialogue.press_button("1.")


async def get_booking(assistant, dialogue):
    return (await assistant.services.booking_services.booking_service.list_bookings(dialogue.now))[0]


async def test_the_name_and_the_greeting_change_without_a_restart(dialogue, configure):
    assert "Я Лелека" in await dialogue.send_text("/start")
    await configure(name="Мандри {{ 7*7 }}")
    assert "Я Мандри {{ 7*7 }}, шукаю" in await dialogue.send_text("/start")
    await configure(greeting="Добрий день, це «Мандри».")
    assert (await dialogue.send_text("/start")).startswith("Добрий день, це «Мандри».\nПишіть")


async def test_the_traveller_pays_the_markup_and_duffel_gets_its_own_price(duffel, tmp_path):
    duffel.default_flights = [build_flight(), build_flight("105.00", 14)]
    settings = Settings(home=tmp_path, policy="rules", **duffel.settings)
    assistant = Assistant.from_settings(settings)
    async with open_dialogue(assistant, settings) as dialogue:
        store = assistant.services.booking_services.lazy_store.store
        await update_agency_settings(store, {"markup_percent": 10, "markup_amount": 5, "markup_currency": "EUR"})
        offers = await dialogue.send_text(f"{REQUEST}, до 118 євро")
        assert "115\u00a0€" in offers and "120,50" not in offers, offers
        await dialogue.press_button("1.")
        assert "за 115\u00a0€" in await dialogue.send_text(*DUFFEL_FORM)

        for offer in duffel.offers.values():
            offer["total_amount"] = "102.00"
        assert "за 117,20\u00a0€" in await dialogue.press_button("Так")
        await update_agency_settings(store, {"markup_percent": 50})
        assert "PNR0001" in await dialogue.press_button("Так")
        offer = (await get_booking(assistant, dialogue)).offer
        assert (offer.total, offer.supplier_total, duffel.orders[0]["total_amount"]) == (
            Decimal("117.2"),
            102,
            "102.00",
        )

        duffel.default_flights = [build_flight(passenger_identity_documents_required=True)]
        await update_agency_settings(store, {"requires_passport": True})
        dialogue.chat = "another"
        await select_first_offer(dialogue, "з Кракова до Барселони 14 травня, один дорослий")
        await dialogue.send_text(*DUFFEL_FORM[:3], PASSPORT, *DUFFEL_FORM[3:], "так")
        assert duffel.orders[1]["passengers"][0]["identity_documents"] == [
            {"type": "passport", "unique_identifier": "FA123456", "expires_on": "2032-05-14"}
            | {"issuing_country_code": "UA"}
        ]


async def test_the_timetable_can_be_exempt_from_the_markup(assistant, dialogue, configure, tmp_path):
    services = assistant.services.booking_services
    await import_rows(services, tmp_path, OUTBOUND_ROW)
    (plain,) = await services.search_service.source.search(PAIR, NOW)
    await configure(markup_amount=7, markup_currency=plain.currency)
    (marked_up,) = await services.search_service.source.search(PAIR, NOW)
    assert marked_up.total == plain.total + 14
    await configure(is_timetable_marked_up=False)
    assert list(await services.search_service.source.search(PAIR, NOW)) == [plain]


async def test_the_form_asks_each_passenger_for_the_required_data(assistant, dialogue, configure):
    await configure(requires_birth_date=True, requires_passport=True)
    await select_first_offer(dialogue, "з Варшави до Лондона завтра, двоє дорослих")
    await dialogue.send_text(NAME, "Ihor Koval")
    prompts = []
    for answer in ("14.05.1990", "fa 123456", "14 ТРА/MAY 32", "українка", "14.05.1990"):
        prompts.append(dialogue.asks)
        await dialogue.send_text(answer)
    assert prompts == ["birth", "passport", "passport_expiry", "citizenship", "birth"]
    assert "IHOR KOVAL" in dialogue.text
    assert "іншому пасажирові" in await dialogue.send_text("FA123456")
    confirmation = await dialogue.send_text("паспорт C01X00T47 дійсний до 1 лютого 2031 року, Німеччина", PHONE)
    assert "14.05.1990, паспорт FA123456 до 14.05.2032, Україна" in confirmation
    await dialogue.press_button("Так")
    booking = await get_booking(assistant, dialogue)
    passports = Passport("FA123456", date(2032, 5, 14), "UA"), Passport("C01X00T47", date(2031, 2, 1), "DE")
    assert booking.travellers.details == Details((date(1990, 5, 14),) * 2, passports=passports)
    assert "FA123456" not in repr(booking)


async def test_invalid_passport_data_is_explained_and_never_changes_the_trip(dialogue, configure):
    await configure(requires_passport=True)
    await select_first_offer(dialogue)
    await dialogue.send_text(NAME)
    trip = dialogue.trip
    for text, expected in [
        *((text, "не схоже на номер паспорта") for text in ("2", "ФЖ123456", "FA12")),
        ("FA1234567", "до якої дати"),
        *((text, "не схоже на строк дії") for text in ("20 травня", "31.02.2030", "14.05.2099")),
        ("10.03.2027", "закінчується раніше"),
        ("14.05.30", "громадянство?"),
        ("Лісабон", "Не впізнаю цієї країни"),
    ]:
        assert expected in await dialogue.send_text(text), text
        assert dialogue.trip == trip
    assert "дві латинські літери й шість цифр" in await dialogue.press_button("🇺🇦")
    await dialogue.send_text("ЕХ123456")  # Cyrillic.
    assert "паспорт EX123456 до 14.05.2030, Україна" in await dialogue.send_text(PHONE)


async def test_a_passport_is_corrected_and_never_passes_to_another_person(assistant, dialogue, configure):
    await configure(requires_passport=True)
    await select_first_offer(dialogue)
    await dialogue.send_text(NAME, PASSPORT, PHONE)
    stale_buttons = dialogue.buttons
    assert "паспорт FB923456 до 14.05.2032" in await dialogue.send_text("ой, паспорт FB923456")
    dialogue.buttons = stale_buttons
    assert "Заброньовано" not in await dialogue.press_button("Так")
    assert "FB923456" in await dialogue.send_text("прізвище Kovall")
    await dialogue.send_text("летить Ihor Bondar")
    assert dialogue.asks == "passport" and "IHOR BONDAR" in dialogue.text
    await dialogue.send_text("FC111111 14.05.2032 Україна", "поверни як було")
    assert dialogue.asks == "passport" and "OLENA" in dialogue.text
    await dialogue.send_text(PASSPORT, "паспорт")
    assert dialogue.asks == "passport"
    await dialogue.send_text("ні")
    assert dialogue.asks == "offer"


@pytest.mark.parametrize("number", ["FA123456", "ех 123456", "C01X00T47", "123456789"])
async def test_a_passport_number_stays_out_of_the_review_queue_and_the_transcript(assistant, number):
    text = f"запишіть {number} будь ласка"
    assert get_storable_text(await assistant.services.predictor.predict_text(text), date(2027, 3, 10)) is None
    public = "LK-7F3K9QX2, PQ7103, 14.05.2027, +380670000000"
    transcript = append_entry(Transcript(), "Клієнт", f"{text} {public}")
    assert transcript.entries == (f"Клієнт: запишіть ***{number[-2:]} будь ласка {public}",)


@pytest.mark.parametrize(
    "answers",
    [
        ["Olena Koval 14.05.1990 FA123456 до 14.05.2032 Україна", "Україна"],
        [NAME, "14.05.1990, серія FA номер 123456", "14.05.2032", "UA"],
        [NAME, "14.05.1990", "FA 123 456, виданий 14.05.2022, дійсний до 14.05.2032, Україна"],
        [NAME, "14.05.1990", "FA123456 15.06.2031 Польща", "строк дії 14.05.2032", "громадянство Україна"],
    ],
)
async def test_passport_data_is_read_wherever_it_comes_in_the_form(dialogue, configure, answers):
    await configure(requires_birth_date=True, requires_passport=True)
    await select_first_offer(dialogue)
    confirmation = await dialogue.send_text(*answers, PHONE)
    assert "прізвище KOVAL), 14.05.1990, паспорт FA123456 до 14.05.2032, Україна" in confirmation


async def test_the_passport_of_an_existing_hold_is_corrected(assistant, dialogue, configure):
    await configure(requires_passport=True)
    await select_first_offer(dialogue)
    await dialogue.send_text(NAME, PASSPORT, PHONE, "так")
    assert "паспорт FB654321" in await dialogue.send_text("виправте номер паспорта на FB654321")
    assert "оновлено" in await dialogue.send_text("так")
    assert (await get_booking(assistant, dialogue)).travellers.details.passports[0].number == "FB654321"
