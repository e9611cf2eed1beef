"""Itineraries, calendar files, reminders, airline changes, and tickets that staff attach."""

from datetime import UTC, date, datetime, timedelta

import pytest
from charters import INBOUND_ROW, OUTBOUND_ROW, SINGLE_ADULT_QUERY, import_rows
from icalendar import Calendar
from msgspec.structs import replace
from ticketing_agency import QUERY

from bot.agency import update_agency_settings
from bot.bookings.repository import BookingStateError
from bot.bookings.ticket_records import TicketStage
from bot.bookings.tickets import MAX_FILE_BYTES
from bot.messages import Attachment


def read_events(message):
    return Calendar.from_ical(message.attachment.content).events


@pytest.fixture
async def ticketed(agency):
    await agency.pay_booking()
    await agency.run_jobs()
    await agency.take_notices()
    return agency


@pytest.fixture
async def charter(agency, duffel, tmp_path):
    duffel.default_flights = []
    await import_rows(agency.services, tmp_path, OUTBOUND_ROW, INBOUND_ROW)
    await agency.pay_booking(SINGLE_ADULT_QUERY)
    return agency


async def test_the_calendar_has_each_airports_offset_on_both_sides_of_a_clock_change(agency):
    day = date(2027, 3, 26)
    await agency.pay_booking(replace(QUERY, first_day=day, last_day=day, return_day=date(2027, 3, 29)))
    await agency.run_jobs()
    itinerary, calendar = await agency.take_messages()
    assert "26 березня (пт), 09:00 · Краків" in itinerary.text and "26 березня (пт), 10:26 · Лондон" in itinerary.text
    assert [(event.start, event.end) for event in read_events(calendar)] == [
        (datetime(2027, 3, 26, 8, tzinfo=UTC), datetime(2027, 3, 26, 10, 26, tzinfo=UTC)),  # 09:00 at UTC+1.
        (datetime(2027, 3, 29, 8, tzinfo=UTC), datetime(2027, 3, 29, 10, 26, tzinfo=UTC)),  # 09:00 in summer time.
    ]


async def test_each_leg_gets_one_reminder(agency, duffel):
    await agency.pay_booking(replace(QUERY, return_day=date(2027, 6, 20)))
    await agency.run_jobs()
    await agency.take_messages()
    for leg, lead_hours in zip((await agency.get_booking()).offer.legs, (24, 3), strict=True):
        await update_agency_settings(agency.store, {"reminder_hours": lead_hours})
        duffel.now = leg.departs - timedelta(hours=lead_hours, minutes=1)
        await agency.run_jobs()
        assert not await agency.take_messages()
        await agency.run_jobs(minutes=1)
        await agency.run_jobs(agency.create_worker(), hours=1)
        (reminder,) = await agency.take_messages()
        assert "Нагадую" in reminder.text and reminder.text.count("✈️") == 1
        assert f"{leg.departs.day} червня" in reminder.text


@pytest.mark.parametrize("cause", ["disabled", "cancelled", "just_sent"])
async def test_a_reminder_is_omitted(charter, duffel, cause):
    if cause == "disabled":
        await update_agency_settings(charter.store, {"reminder_hours": 0})
    if cause != "just_sent":
        await charter.run_jobs()
    if cause == "cancelled":
        await charter.services.booking_service.cancel_booking(charter.code, duffel.now)
    duffel.now = (await charter.get_booking()).offer.legs[0].departs - timedelta(hours=5)
    await charter.run_jobs()
    assert [message.text[0] for message in await charter.take_messages()] == ["🧾", "📅"]


async def test_an_airline_change_updates_the_booking_and_the_calendar_once(ticketed, duffel):
    (old_event,) = read_events((await ticketed.take_messages())[1])
    duffel.delay_flight(hours=2)
    await ticketed.run_jobs(hours=6)
    await ticketed.run_jobs(hours=6)
    (notice,), (itinerary, calendar) = await ticketed.take_notices(), await ticketed.take_messages()
    assert "09:00–10:26" in notice.text and "11:00–12:26" in notice.text
    assert "Оновлений маршрут" in itinerary.text and (await ticketed.get_booking()).needs_attention
    (event,) = read_events(calendar)
    assert (event.uid, event.sequence, event.start) == (old_event.uid, 1, old_event.start + timedelta(hours=2))


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"slices": [{"segments": []}]}, "змінила або скасувала"),
        ({"cancelled_at": "2027-03-10T12:00:00Z"}, "скасовано"),
    ],
)
async def test_a_removed_flight_or_a_cancelled_order_is_reported_once(ticketed, duffel, change, expected):
    await ticketed.take_messages()
    duffel.orders[0] |= change
    await ticketed.run_jobs(hours=6)
    await ticketed.run_jobs(days=95, hours=5)  # Within a day of the departure.
    (notice,), (message,) = await ticketed.take_notices(), await ticketed.take_messages()
    assert expected in notice.text and expected in message.text


async def test_flights_that_changed_after_the_traveller_paid_are_not_bought_unasked(agency, duffel):
    await agency.pay_booking()
    duffel.delay_flight(days=1)
    assert await agency.run_jobs() is TicketStage.FAILED
    assert "Узгодьте його з клієнтом" in (await agency.take_notices())[-1].text and not duffel.payments


async def test_staff_attach_the_ticket_of_their_own_flight(charter, duffel):
    await charter.run_jobs()
    assert "Це ще не квиток" in (await charter.take_messages())[0].text
    file = Attachment(content=b"%PDF", file_name="C:\\scans\\квиток.pdf")
    booking = await charter.services.ticketing.attach_ticket(charter.code, duffel.now, "566 1234567890;\nав-1234", file)
    assert booking.ticket_numbers == ("566-1234567890", "AB-1234")
    await charter.run_jobs()
    document, itinerary = await charter.take_messages()
    assert document.attachment == replace(file, file_name="квиток.pdf")
    assert "🎫 566-1234567890" in itinerary.text and "Це ще не квиток" not in itinerary.text


async def test_an_invalid_ticket_is_refused_with_its_cause(charter, duffel):
    for numbers, file, expected in [
        (" ", None, "Вкажіть номер"),
        ("566-1234567890 завтра", None, "«завтра» не схоже"),
        ("1234 " * 37, None, "не більше 36"),
        ("", Attachment(content=b""), "порожній"),
        ("", Attachment(content=bytes(MAX_FILE_BYTES + 1)), "більший за 10 МБ"),
    ]:
        with pytest.raises(BookingStateError, match=expected):
            await charter.services.ticketing.attach_ticket(charter.code, duffel.now, numbers, file)
    await charter.services.booking_service.cancel_booking(charter.code, duffel.now)
    with pytest.raises(BookingStateError, match="лише до чинної"):
        await charter.services.ticketing.attach_ticket(charter.code, duffel.now, "1234")
