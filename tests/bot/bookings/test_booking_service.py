import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from threading import Barrier

import pytest
from charters import INBOUND_ROW, OLENA, OUTBOUND_ROW, SINGLE_ADULT_QUERY, hold_first, import_rows, read_workbook_rows
from demo_queries import NOW
from msgspec.structs import replace

from bot.bookings.container import create_booking_services
from bot.bookings.export import build_export_rows
from bot.bookings.retention import purge_bookings
from bot.bookings.service import HoldLimitError
from bot.settings import Settings
from bot.store import StoreUnavailableError, open_store
from bot.store.backup import restore_backup, write_backup
from common.errors import InputError
from flights.source import OfferGone, Travellers
from flights.timetable.writing import encode_table
from policies.state.bookings import BookingStatus

LATER = NOW + timedelta(hours=24)
PAIR = replace(SINGLE_ADULT_QUERY, adults=2)
INBOUND = replace(SINGLE_ADULT_QUERY, origins=("AYT",), destinations=("RMO",))


async def count_free_seats(services, now=NOW):
    return sum(
        [bool(await services.search_service.source.search(search, now)) for search in (SINGLE_ADULT_QUERY, PAIR)]
    )


async def test_expiry_and_cancelling_return_seats_and_confirming_keeps_them(services):
    first, second = await hold_first(services, "a"), await hold_first(services, "b")
    assert (await count_free_seats(services), await count_free_seats(services, LATER)) == (0, 2)
    await services.booking_service.confirm_booking(first.code, NOW)
    assert await count_free_seats(services, LATER) == 1
    statuses = {booking.code: booking.status for booking in await services.booking_service.list_bookings(LATER)}
    assert statuses == {first.code: BookingStatus.CONFIRMED, second.code: BookingStatus.EXPIRED}
    assert (
        await services.booking_service.cancel_booking(first.code, LATER, by_traveller=True)
    ).status is BookingStatus.CONFIRMED
    await services.booking_service.cancel_booking(first.code, LATER)
    assert await count_free_seats(services, LATER) == 2
    for booking, cause in ((first, "was cancelled"), (second, "has expired")):
        with pytest.raises(InputError, match=cause):
            await services.booking_service.confirm_booking(booking.code, LATER)


async def test_workers_racing_for_the_last_seats_sell_each_once(services, store_settings):
    (offer,), start = await services.search_service.source.search(SINGLE_ADULT_QUERY, NOW), Barrier(8)

    async def try_hold(chat):
        async with open_store(store_settings) as own:
            booking_service = create_booking_services(store_settings, own).booking_service
            start.wait(60)
            with suppress(OfferGone):
                return (await booking_service.create_hold(chat, offer, SINGLE_ADULT_QUERY, OLENA, chat, NOW)).code

    with ThreadPoolExecutor(8) as pool:
        won = sorted(filter(None, pool.map(lambda chat: asyncio.run(try_hold(chat)), "abcdefgh")))
    assert len(won) == 2
    assert sorted(booking.code for booking in await services.booking_service.list_bookings(NOW)) == won


@pytest.mark.parametrize("concurrent_write", ["hold", "import"])
async def test_concurrent_write_before_the_commit_is_detected(services, store, tmp_path, monkeypatch, concurrent_write):
    swap = store.swap_values

    async def swap_after_concurrent_write(*arguments):
        monkeypatch.undo()
        await (
            hold_first(services, "b", search=PAIR)
            if concurrent_write == "hold"
            else import_rows(services, tmp_path, INBOUND_ROW)
        )
        return await swap(*arguments)

    monkeypatch.setattr(store, "swap_values", swap_after_concurrent_write)
    with pytest.raises(OfferGone):
        await hold_first(services, "a")


@pytest.mark.parametrize("is_committed", [False, True])
async def test_a_key_repeated_after_a_crash_makes_one_hold(services, store, monkeypatch, is_committed):
    (offer,), swap = await services.search_service.source.search(PAIR, NOW), store.swap_values

    async def raise_on_commit(*arguments):
        monkeypatch.undo()
        assert not is_committed or await swap(*arguments)
        raise StoreUnavailableError

    monkeypatch.setattr(store, "swap_values", raise_on_commit)
    with pytest.raises(StoreUnavailableError):
        await services.booking_service.create_hold("a", offer, PAIR, OLENA, "key", NOW)
    assert [
        await services.booking_service.create_hold("a", offer, PAIR, OLENA, "key", NOW)
    ] == await services.booking_service.list_bookings(NOW)


async def test_a_round_trip_takes_both_flights_or_neither(services, tmp_path):
    await import_rows(services, tmp_path, OUTBOUND_ROW, INBOUND_ROW.replace("EUR;5", "EUR;1"))
    both = replace(SINGLE_ADULT_QUERY, stay=0)
    (offer,) = await services.search_service.source.search(both, NOW)
    await hold_first(services, "a", search=INBOUND)
    with pytest.raises(OfferGone):
        await services.booking_service.create_hold("b", offer, both, OLENA, "b", NOW)
    assert await count_free_seats(services) == 2


async def test_a_slow_clock_cannot_confirm_a_seat_that_was_resold(services):
    lapsed = await hold_first(services, "a", search=PAIR)
    await hold_first(services, "b", now=LATER)
    with pytest.raises(InputError, match="has expired"):
        await services.booking_service.confirm_booking(lapsed.code, LATER - timedelta(minutes=1))


async def test_unconfirmed_holds_are_limited_per_chat(services):
    held = [await hold_first(services, "a", key, INBOUND) for key in "123"]
    with pytest.raises(HoldLimitError):
        await hold_first(services, "a", "4", INBOUND)
    await services.booking_service.confirm_booking(held[0].code, NOW)
    await hold_first(services, "a", "4", INBOUND)


async def test_purge_deletes_finished_bookings_with_their_seats_and_index(services, store):
    confirmed = await services.booking_service.confirm_booking((await hold_first(services, "a")).code, NOW)
    await hold_first(services, "b")
    await purge_bookings(store, LATER + timedelta(31), retention_days=30)
    assert await services.booking_service.list_bookings(NOW) == [confirmed]
    await purge_bookings(store, confirmed.ends + timedelta(31), retention_days=30)
    assert (await store.find_values("")).keys() == {"timetable:edition", "timetable:flights", "booking-index:directory"}


async def test_a_backup_brings_back_the_timetable_its_holds_and_their_seats(services, store, tmp_path):
    booking = await hold_first(services, "a")
    await write_backup(store, tmp_path / "home", tmp_path / "backup")
    async with open_store(settings := Settings(home=tmp_path / "new")) as new:
        await restore_backup(new, settings.home, tmp_path / "backup")
        restored = create_booking_services(settings, new)
        assert (await restored.booking_service.list_bookings(NOW), await count_free_seats(restored)) == ([booking], 1)


@pytest.mark.parametrize("name", ["=1+1", "{=1+1}", "@SUM(1)"])
async def test_a_name_like_a_formula_stays_text_in_exports(services, tmp_path, name):
    rows = build_export_rows([await hold_first(services, "a", travellers=Travellers((name,), OLENA.phone))], NOW.tzinfo)
    (tmp_path / "holds.xlsx").write_bytes(encode_table(rows, ".xlsx"))
    row = dict(zip(*read_workbook_rows(tmp_path / "holds.xlsx"), strict=True))
    assert (row["Пасажири"], row["Телефон"], row["Сума"]) == (name, OLENA.phone, 189.5)
    assert str(row["Виліт"]) == "2027-06-03 06:40:00"
    assert f";{name if name[0] == '{' else chr(39) + name};'{OLENA.phone};1;" in encode_table(rows, ".csv").decode()
