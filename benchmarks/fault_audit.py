"""The invariants of the fault run. Each function yields a description of every violation."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from fault_agency import CANCELLED, CONFIRMED, LIVE_STATUSES, PAID

BOOKING_CODE = re.compile(r"LK-[0-9A-Z]+")
CANCELLATION = re.compile("скасов|скасува[вл]", re.IGNORECASE)
CONFIRMATION = re.compile("підтверджен[оаі]|підтверди[вл]", re.IGNORECASE)
UNSETTLED_MONEY = re.compile("квитанцію за|повернути вам кошти", re.IGNORECASE)  # Said of bookings of any status.


def check_delivery(chat_id, inputs, replies):
    """Every input is applied once and in order, and every message of every turn arrives in order."""
    applied = [reply.audit["input"] for reply in replies if reply.audit["input"] and not reply.audit["remaining"]]
    if applied != inputs:
        yield f"chat {chat_id}: sent {inputs}, but the turns applied {applied}"
    for previous, current in pairwise([{"turn": 0, "remaining": 0}, *(reply.audit for reply in replies)]):
        if previous["remaining"]:
            is_next = (current["turn"], current["remaining"]) == (previous["turn"], previous["remaining"] - 1)
        else:
            is_next = current["turn"] == previous["turn"] + 1
        if not is_next:
            yield f"chat {chat_id}: {current} follows {previous}"


def count_taken_seats(bookings):
    seat_counts = Counter()
    for booking in bookings:
        if booking["Стан"] in LIVE_STATUSES:
            seat_counts[booking["Рейс"]] += int(booking["Місць"])
    return seat_counts


def check_inventory(bookings, flights):
    """No flight is oversold, and every live booking has its flight's current departure."""
    for number, seat_count in count_taken_seats(bookings).items():
        if seat_count > flights[number].seat_count:
            yield f"{number} is oversold: {seat_count} of {flights[number].seat_count} seats"
    for booking in bookings:
        flight = flights[booking["Рейс"]]
        expected = None if flight.is_dropped else f"{flight.departures[-1]:%d.%m.%Y %H:%M}"
        if booking["Стан"] in LIVE_STATUSES and booking["Виліт"] != expected:
            yield f"{booking['Код']} departs at {booking['Виліт']}, but {flight.number} departs at {expected}"


def check_statements(chat_id, replies, bookings, flights):
    """What the chat was told about each booking code agrees with `bookings`, which are its own."""
    statements = collect_statements(replies)
    for code in statements.keys() - {booking["Код"] for booking in bookings}:
        yield f"chat {chat_id} was told of {code}, which is not its booking"
    for booking in bookings:
        texts = statements.get(booking["Код"], [])
        if problem := find_disagreement(booking, flights[booking["Рейс"]], texts):
            yield f"chat {chat_id}, {booking['Код']} ({booking['Стан']}, {booking['Виліт']}): {problem}: {texts}"


def collect_statements(replies):
    """Map each booking code to the passages about it: from a line with the code to the next line with a code."""
    statements = defaultdict(list)
    for reply in replies:
        for passage in re.split(rf"\n(?=.*{BOOKING_CODE.pattern})", reply.text):
            for code in () if UNSETTLED_MONEY.search(passage) else set(BOOKING_CODE.findall(passage)):
                statements[code].append(passage)
    return statements


def find_disagreement(booking, flight, texts):
    if booking["Стан"] == CANCELLED:
        return "the cancellation was not announced" if texts and not CANCELLATION.search(texts[-1]) else None
    if any(CANCELLED in text.lower() and len(set(BOOKING_CODE.findall(text))) == 1 for text in texts):
        return "a live booking was announced as cancelled"
    if booking["Стан"] == CONFIRMED and not any(map(CONFIRMATION.search, texts)):
        return "the confirmation was not announced"
    if booking["Стан"] == PAID and sum("Оплату отримано" in text for text in texts) != 1:
        return "the payment was not announced once"
    if not any(
        booking["Сума"].partition(",")[0] in re.findall(r"\d+", re.sub(r"(?<=\d)\s", "", text)) for text in texts
    ):
        return "the booking was not announced with its price"
    times = [f"{departure:%H:%M}" for departure in flight.departures]
    timed_texts = [text for text in texts if any(time in text for time in times)]
    return None if timed_texts and times[-1] in timed_texts[-1] else "the last departure time announced is wrong"


def check_payments(bookings, payers, staff_texts):
    """Every charge and approved transfer is on its booking once, and either pays for it or is a refund task."""
    recorded = [(booking.code, payment) for booking in bookings for payment in booking.payments]
    charges = Counter((each.id, (code, each.amount * 100)) for code, each in recorded if each.method == "card")
    transfers = Counter(code for code, each in recorded if each.method == "transfer")
    for actual, expected in ((charges, Counter(payers.charges.items())), (transfers, Counter(payers.transfers))):
        yield from (f"a payment was lost: {key}" for key in expected - actual)
        yield from (f"a payment was recorded too often: {key}" for key in actual - expected)
    for booking in bookings:
        applied_count = sum(payment.refund is None for payment in booking.payments)
        if applied_count > (booking.status == "confirmed"):
            yield f"{booking.code} is {booking.status}, and keeps {applied_count} payments"
        expected_notes = {f"Нова бронь {booking.code}"} | {
            f"{booking.code}: потрібне повернення" for each in booking.payments if each.refund
        }
        yield from (
            f"staff never read «{note}»" for note in expected_notes if not any(note in text for text in staff_texts)
        )
    if not payers.charges:
        yield "no card payment was made, so the run checked none"


def check_orders(bookings, duffel):
    """Duffel is paid once for each booking that the traveller paid for, and for no other."""
    if duffel.duplicate_payment_count:
        yield f"{duffel.duplicate_payment_count} payments were sent for orders that already had one"
    references = {order["id"]: order["booking_reference"] for order in duffel.orders}
    paid_codes = sorted(references[payment["order_id"]] for payment in duffel.payments)
    expected = [booking for booking in bookings if booking.is_paid and not booking.is_local]
    if paid_codes != sorted(booking.code for booking in expected):
        yield f"Duffel was paid for {paid_codes}, and travellers paid for {[booking.code for booking in expected]}"
    yield from (f"{booking.code} is paid for and has no ticket" for booking in expected if not booking.ticket_numbers)
