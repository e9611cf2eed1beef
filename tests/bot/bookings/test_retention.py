"""Erasure, the index, and records that cannot be decoded."""

from datetime import timedelta

import msgspec
import pytest
from charters import INBOUND_ROW, OLENA, SINGLE_ADULT_QUERY, hold_first, import_rows
from demo_queries import NOW
from msgspec.structs import replace

from bot.bookings.index import INDEX_PREFIX
from bot.bookings.listing import PAGE_SIZE, BookingFilter
from bot.bookings.notices import MAX_NOTICE_AGE, read_notices
from bot.bookings.records import BOOKING_PREFIX
from bot.bookings.retention import purge_bookings
from bot.store.base import CompareAndSwap
from bot.store.transaction import Transaction
from common.errors import InputError
from policies.state.bookings import BookingStatus

INBOUND = replace(SINGLE_ADULT_QUERY, origins=("AYT",), destinations=("RMO",))


async def dump_text(store):
    return repr([row async for row in store.dump_rows()]).lower()


async def forget_confirmed_booking(services):
    booking = await services.booking_service.confirm_booking((await hold_first(services, "chat-of-olena")).code, NOW)
    await services.booking_service.forget_chat("chat-of-olena", NOW)
    return booking


async def list_page_codes(services, page=0):
    return [
        each.code for each in (await (await services.open_listing(NOW)).read_page(page, BookingFilter.ALL)).bookings
    ]


async def test_forget_cancels_and_erases_an_unconfirmed_hold(services, store):
    await hold_first(services, "chat-of-olena")
    assert [booking.status for booking in await services.booking_service.forget_chat("chat-of-olena", NOW)] == [
        BookingStatus.CANCELLED
    ]
    assert "olena" not in (text := await dump_text(store))
    assert OLENA.phone[1:] not in text


@pytest.mark.parametrize("ending", ["landing", "cancellation"])
async def test_forget_keeps_confirmed_travellers_until_the_booking_ends(services, store, ending):
    booking = await forget_confirmed_booking(services)
    (notice,) = await read_notices(Transaction(store))
    assert booking.code in notice.text
    await purge_bookings(store, booking.ends - timedelta(minutes=1), 180)
    kept = await services.booking_service.get_booking(booking.code, NOW)
    assert (kept.status, kept.travellers, kept.chat) == (BookingStatus.CONFIRMED, OLENA, None)
    assert (await services.booking_service.get_booking(booking.code, booking.ends)).travellers is None
    await (
        purge_bookings(store, booking.ends, 180)
        if ending == "landing"
        else services.booking_service.cancel_booking(booking.code, NOW)
    )
    assert "olena" not in (text := await dump_text(store))
    assert OLENA.phone[1:] not in text


async def test_dropped_flight_gives_staff_the_contact_that_it_erases(services, store, tmp_path):
    booking = await forget_confirmed_booking(services)
    await import_rows(services, tmp_path, INBOUND_ROW)
    assert (await services.booking_service.get_booking(booking.code, NOW)).travellers is None
    assert OLENA.phone in (await read_notices(Transaction(store)))[-1].text
    await purge_bookings(store, NOW + MAX_NOTICE_AGE, 180)
    assert "olena" not in await dump_text(store)


@pytest.mark.parametrize("content", [b"{", b"\xff", b'{"code": 1}', b'{"version": 99}'])
async def test_undecodable_booking_stops_nothing(services, store, tmp_path, caplog, content):
    corrupt, intact = [await hold_first(services, "a", key, INBOUND) for key in "12"]
    await store.set_value(BOOKING_PREFIX + corrupt.code, content)
    assert (
        await services.booking_service.list_bookings(NOW)
        == await services.booking_service.list_chat_bookings("a", NOW)
        == [intact]
    )
    assert corrupt.code in caplog.text
    assert await list_page_codes(services) == [intact.code]
    assert len((await import_rows(services, tmp_path, INBOUND_ROW.replace("23:10", "23:00"))).changes) == 1
    with pytest.raises(InputError, match="cannot be decoded"):
        await services.booking_service.confirm_booking(corrupt.code, NOW)
    await purge_bookings(store, NOW, 30)
    assert await store.get_value(BOOKING_PREFIX + corrupt.code) == content
    await purge_bookings(store, NOW + timedelta(32), 30)
    assert await store.find_values(BOOKING_PREFIX) == {}


async def test_departure_with_an_undecodable_seat_record_is_not_sold(services, store):
    booking = await hold_first(services, "a")
    (key,) = await store.find_values("seats:")
    await store.set_value(key, b"{")
    assert not await services.search_service.source.search(SINGLE_ADULT_QUERY, NOW)
    assert (await services.booking_service.cancel_booking(booking.code, NOW)).status is BookingStatus.CANCELLED


@pytest.mark.parametrize(("key_suffix", "content"), [("", None), ("directory", b"["), ("held", b"[")])
async def test_missing_or_corrupt_index_is_rebuilt(services, store, key_suffix, content):
    first = await hold_first(services, "a")
    records = await store.find_values(INDEX_PREFIX + key_suffix)
    assert await store.swap_values([CompareAndSwap(key, old, content) for key, old in records.items()])
    second = await hold_first(services, "b", now=NOW + timedelta(minutes=1))
    assert await list_page_codes(services) == [first.code, second.code]


async def test_page_and_purge_read_only_the_records_that_they_need(services, store, monkeypatch):
    template = await hold_first(services, "a")
    codes = [f"LK-{index:04}" for index in range(1, 301)]
    for index, code in enumerate(codes, 1):
        booking = replace(template, code=code, chat=None, expires=NOW - timedelta(hours=index))
        await store.set_value(BOOKING_PREFIX + code, msgspec.json.encode(booking))
    await store.set_value(INDEX_PREFIX + "directory", b"{}")
    assert [code for page in range(7) for code in await list_page_codes(services, page)] == [template.code, *codes]

    read_keys, get_values = set(), store.get_values

    async def record_reads(keys):
        read_keys.update(key for key in keys if key.startswith(BOOKING_PREFIX))
        return await get_values(keys)

    async def record_read(key):
        return (await record_reads([key]))[0]

    monkeypatch.setattr(store, "get_values", record_reads)
    monkeypatch.setattr(store, "get_value", record_read)
    monkeypatch.setattr(store, "find_values", None)
    await list_page_codes(services)
    assert len(read_keys) == PAGE_SIZE
    read_keys.clear()
    await purge_bookings(store, NOW, retention_days=12)
    assert read_keys == {BOOKING_PREFIX + code for code in codes[12 * 24 - 1 :]}
