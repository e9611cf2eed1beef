"""Bookings follow their flights across imports, and staff move them."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from random import Random

import pytest
from charters import INBOUND_ROW, OLENA, OUTBOUND_ROW, SINGLE_ADULT_QUERY, THURSDAY, hold_first, import_rows
from demo_queries import NOW
from msgspec.structs import replace

from bot.bookings.conflicts import count_taken_seats, describe_conflicts
from bot.bookings.export import describe_leg
from bot.bookings.notices import read_notices
from bot.bookings.records import CancellationReason
from bot.messages import HoldChanged
from bot.runtime.inbox import INBOX_FORMAT
from bot.store.transaction import Transaction
from common.errors import InputError
from flights.source import OfferGone
from flights.timetable.matching import FlightReference
from policies.state.bookings import BookingStatus

CHAT = "telegram-1:chat:7"
PAIR = replace(SINGLE_ADULT_QUERY, adults=2)
ROUND_TRIP = replace(SINGLE_ADULT_QUERY, stay=7)
ANY_DAY = replace(SINGLE_ADULT_QUERY, first_day=THURSDAY - timedelta(2), last_day=THURSDAY + timedelta(2))
EVENING = datetime(2027, 6, 3, 20, 40, tzinfo=UTC)  # 23:40 in Chișinău.


def build_row(time, first=3, last=None, number=7101, seats=2):
    """A flight on each day of June from `first` to `last`, which arrives three hours after `time`."""
    hour, minute = time.split(":")
    times = f"{time};{(int(hour) + 3) % 24}:{minute}"
    period = f"{first:02}.06.2027;{last or first:02}.06.2027"
    return f"PQ {number};Кишинів;Анталія;{times};щодня;{period};189;EUR;{seats}"


def summarize_flight(booking):
    leg = booking.offer.legs[0]
    return None if booking.status is BookingStatus.CANCELLED else f"{leg.segments[0].number} {leg.departs:%d %H:%M}"


async def hold_confirmed(services, query=PAIR, chat=CHAT):
    return await services.booking_service.confirm_booking((await hold_first(services, chat, search=query)).code, NOW)


async def move_booking(services, booking, *flights):
    return await services.booking_service.move_booking(booking.code, list(map(FlightReference.from_text, flights)), NOW)


async def read_notice_text(store):
    return "\n".join(notice.text for notice in await read_notices(Transaction(store)))


async def read_events(store):
    items = [item async for row in store.dump_rows() if getattr(row, "name", None) == CHAT for item in row.items]
    return [INBOX_FORMAT.decode(item).event for item in items]


@pytest.mark.parametrize(
    ("old_rows", "new_rows", "expected"),
    [
        ([build_row("6:40")], [build_row("19:15")], "7101 03 19:15"),
        ([build_row("23:30")], [build_row("0:30", 4)], "7101 04 00:30"),
        ([build_row("0:30")], [build_row("23:30", 2)], "7101 02 23:30"),
        ([build_row("6:40")], [build_row("6:40", 4)], "7101 04 06:40"),
        ([build_row("6:40")], [build_row("6:40", number=7105)], "7105 03 06:40"),
        ([build_row("6:40", 1, 9)], [build_row("7:15", 1, 9)], "7101 03 07:15"),
        ([build_row("6:40", 1, 9)], [build_row("15:00", 1, 9)], "7101 03 15:00"),
        ([build_row("23:30", 1, 9)], [build_row("0:30", 2, 10)], "7101 04 00:30"),
        ([build_row("6:40")], [build_row("6:45", 4)], None),
        ([build_row("6:40", 1, 9)], [build_row("6:40", 1, 2), build_row("6:40", 4, 9)], None),
        ([build_row("6:40")], [build_row("9:00", number=7105)], None),
    ],
    ids=[
        *("retimed", "past midnight", "before midnight", "by 24 hours", "renumbered", "daily", "daily by 8 hours"),
        *("daily past midnight", "over 24 hours", "one day of a daily flight dropped", "another flight"),
    ],
)
async def test_booking_and_its_seats_follow_the_flight(services, tmp_path, old_rows, new_rows, expected):
    await import_rows(services, tmp_path, *old_rows)
    code = (await hold_confirmed(services)).code
    await import_rows(services, tmp_path, *new_rows)
    booking = await services.booking_service.get_booking(code, NOW)
    assert summarize_flight(booking) == expected
    assert booking.cancellation_reason is (None if expected else CancellationReason.FLIGHT_DROPPED)
    schedule = await services.timetable.get_schedule()
    departures = schedule.iterate_departures("RMO", "AYT", ANY_DAY.first_day, ANY_DAY.last_day)
    on_sale = {offer.legs[0] for offer in await services.search_service.source.search(ANY_DAY, NOW)}
    assert {departure.build_leg() for departure in departures} - on_sale == (
        set(booking.offer.legs) if expected else set()
    )


@pytest.mark.parametrize(
    ("old_rows", "new_rows", "match", "expected"),
    [
        ([build_row("12:00")], [build_row("20:00", 2), build_row("4:00", 4)], "PQ7101/04.06.2027", "7101 04 04:00"),
        ([build_row("6:40")], [build_row("9:00"), build_row("6:40", number=9)], "PQ9/03.06.2027", "9 03 06:40"),
        ([build_row("6:40", 1, 9)], [build_row("20:00", 1, 9)], "PQ7101/03.06.2027", "7101 03 20:00"),
        ([build_row("6:40"), build_row("6:40", 5)], [build_row("6:40", 4)], "none", None),
    ],
    ids=["two with its number", "its number and its time", "daily by 13 hours", "two flights become one"],
)
async def test_ambiguous_match_stops_the_import_until_resolved(
    services, store, tmp_path, old_rows, new_rows, match, expected
):
    await import_rows(services, tmp_path, *old_rows)
    code, option = (await hold_confirmed(services)).code, f"PQ7101/03.06.2027={match}"
    before = await store.find_values("")
    with pytest.raises(InputError, match=f"(?s){code}.*--match {option} "):
        await import_rows(services, tmp_path, *new_rows)
    assert await store.find_values("") == before
    await import_rows(services, tmp_path, *new_rows, match=[option])
    assert summarize_flight(await services.booking_service.get_booking(code, NOW)) == expected


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("PQ7101/10.06.2027=none", "броней на цей рейс немає"),
        ("PQ7101/03.06.2027=PQ1/03.06.2027", "немає такого рейсу"),
        ("PQ7101=none", "not a flight and a date"),
    ],
)
async def test_invalid_match_option_is_refused(services, tmp_path, option, cause):
    await hold_confirmed(services)
    with pytest.raises(InputError, match=cause):
        await import_rows(services, tmp_path, OUTBOUND_ROW, match=[option])


async def test_retiming_notifies_the_traveller_and_staff_once_and_keeps_the_price(services, store, tmp_path):
    held = await hold_first(services, CHAT)
    for _ in range(2):
        await import_rows(services, tmp_path, OUTBOUND_ROW.replace("6:40", "7:15").replace("189", "250"))
    booking = await services.booking_service.confirm_booking(held.code, NOW)
    assert (booking.schedule_revision, booking.previous_offer, booking.offer.total) == (1, held.offer, held.offer.total)
    assert await read_events(store) == [HoldChanged()] * 2  # The retiming and the confirmation.
    old, new = describe_leg(held.offer.legs[0]), describe_leg(booking.offer.legs[0])
    assert (await read_notice_text(store)).count(f"{held.code}: було {old}, стало {new}") == 1


async def test_earlier_departure_shortens_a_hold(services, tmp_path):
    now = datetime(2027, 6, 2, 12, tzinfo=UTC)
    held = await hold_first(services, CHAT, now=now)
    await import_rows(services, tmp_path, OUTBOUND_ROW.replace("6:40", "4:40"), now=now)
    assert (await services.booking_service.get_booking(held.code, now)).expires == held.expires - timedelta(hours=2)


async def test_delay_reported_after_the_scheduled_departure_is_followed(services, tmp_path):
    await import_rows(services, tmp_path, build_row("23:30"))
    code = (await hold_confirmed(services)).code
    with pytest.raises(InputError, match="--match"):  # After the scheduled arrival it may be another flight.
        await import_rows(services, tmp_path, build_row("9:00", 4), now=EVENING + timedelta(hours=5))
    await import_rows(services, tmp_path, build_row("9:00", 4), now=EVENING)
    assert summarize_flight(await services.booking_service.get_booking(code, EVENING)) == "7101 04 09:00"


async def test_omitting_a_flown_leg_changes_nothing(services, tmp_path):
    booking = await hold_confirmed(services, ROUND_TRIP)
    await import_rows(services, tmp_path, INBOUND_ROW, now=EVENING)
    assert await services.booking_service.get_booking(booking.code, EVENING) == booking


async def test_too_few_seats_is_a_conflict_and_cancels_nothing(services, tmp_path):
    booking = await hold_confirmed(services)
    plan = await import_rows(services, tmp_path, OUTBOUND_ROW.replace("EUR;2", "EUR;1"))
    assert (plan.changes, plan.bookings) == ([], [booking])
    taken = count_taken_seats(plan.bookings, NOW)
    (conflict,) = describe_conflicts(booking, await services.timetable.get_schedule(), taken, NOW)
    assert "2 із 1" in conflict


async def test_hold_that_commits_during_an_import_follows_its_flight(services, store, tmp_path, monkeypatch):
    await import_rows(services, tmp_path, build_row("23:30"))
    swap_values = store.swap_values

    async def hold_then_swap(*arguments):
        monkeypatch.undo()
        await hold_first(services, CHAT, search=PAIR)
        return await swap_values(*arguments)

    monkeypatch.setattr(store, "swap_values", hold_then_swap)
    await import_rows(services, tmp_path, build_row("0:30", 4))
    assert list(map(summarize_flight, await services.booking_service.list_bookings(NOW))) == ["7101 04 00:30"]
    assert not await services.search_service.source.search(ANY_DAY, NOW)


async def test_concurrent_holds_and_imports_never_oversell(services, tmp_path):
    rng = Random(5)
    await import_rows(services, tmp_path, build_row("23:30", seats=5))

    async def hold_and_maybe_cancel(chat):
        if offers := await services.search_service.source.search(ANY_DAY, NOW):
            with suppress(OfferGone):
                booking = await services.booking_service.create_hold(chat, offers[0], ANY_DAY, OLENA, chat, NOW)
                if rng.random() < 0.7:
                    await services.booking_service.cancel_booking(booking.code, NOW)

    for round_index in range(12):
        row = build_row(*rng.choice([("23:30", 3), ("0:30", 4), ("2:00", 4)]), seats=5)
        jobs = [
            import_rows(services, tmp_path, row),
            *(hold_and_maybe_cancel(f"{round_index}{each}") for each in "abc"),
        ]
        await asyncio.gather(*rng.sample(jobs, len(jobs)))
        (departure,) = (await services.timetable.get_schedule()).iterate_departures(
            "RMO", "AYT", THURSDAY, ANY_DAY.last_day
        )
        live = [booking for booking in await services.booking_service.list_bookings(NOW) if booking.is_live(NOW)]
        assert {booking.offer.legs[0] for booking in live} <= {departure.build_leg()}
        assert await services.timetable.count_allocated_seats([departure.name], NOW) == [len(live)]
        assert len(live) <= 5
    assert live


async def test_staff_move_keeps_the_code_status_and_price_and_transfers_the_seats(services, store):
    booking = await hold_confirmed(services)
    moved = await move_booking(services, booking, "pq 7101/07.06.2027")
    assert (moved.code, moved.status, moved.offer.total) == (booking.code, BookingStatus.CONFIRMED, booking.offer.total)
    assert (summarize_flight(moved), moved.is_moved_by_staff) == ("7101 07 06:40", True)
    assert await move_booking(services, booking, "PQ7101/07.06.2027") == moved
    offers = await services.search_service.source.search(
        replace(SINGLE_ADULT_QUERY, last_day=THURSDAY + timedelta(4)), NOW
    )
    assert [offer.legs[0].departs.day for offer in offers] == [3]
    assert await read_events(store) == [HoldChanged()] * 2


@pytest.mark.parametrize(
    ("flights", "cause"),
    [
        (["PQ7101/07.06.2027"], "бракує місць"),
        (["PQ7101/08.06.2027"], "немає рейсу PQ7101/08.06.2027"),
        (["PQ7101/14.06.2027"], "Зворотний рейс вилітає раніше"),
        (["PQ7101/31.05.2027", "PQ7101/27.05.2027"], "в один бік"),
    ],
)
async def test_impossible_staff_move_changes_nothing(services, store, flights, cause):
    booking = await hold_confirmed(services, ROUND_TRIP)
    await hold_first(
        services, "b", search=replace(PAIR, first_day=THURSDAY + timedelta(4), last_day=THURSDAY + timedelta(4))
    )
    before = await store.find_values("")
    with pytest.raises(InputError, match=cause):
        await move_booking(services, booking, *flights)
    assert await store.find_values("") == before


async def test_staff_move_reinstates_a_booking_whose_flight_was_dropped(services, store, tmp_path):
    booking = await hold_confirmed(services, ROUND_TRIP)
    await import_rows(services, tmp_path, OUTBOUND_ROW.replace("пн, чт", "пн"), INBOUND_ROW)
    assert "ПІДТВЕРДЖЕНУ бронь скасовано" in await read_notice_text(store)
    with pytest.raises(InputError, match="теж немає в розкладі"):
        await move_booking(services, booking, "PQ7102/14.06.2027")
    moved = await move_booking(services, booking, "PQ7101/07.06.2027")
    assert (moved.status, moved.cancellation_reason, moved.needs_attention) == (BookingStatus.CONFIRMED, None, False)
    assert await services.timetable.count_allocated_seats(
        list(count_taken_seats([moved], NOW)), NOW + timedelta(9)
    ) == [1, 1]


async def test_booking_that_staff_cancelled_cannot_be_moved(services):
    booking = await services.booking_service.cancel_booking((await hold_confirmed(services)).code, NOW)
    with pytest.raises(InputError, match="не можна перенести"):
        await move_booking(services, booking, "PQ7101/07.06.2027")
