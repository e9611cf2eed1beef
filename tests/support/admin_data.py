"""A small agency's bookings, one in each state that the console shows."""

from datetime import timedelta
from decimal import Decimal

from charters import INBOUND_ROW, OUTBOUND_ROW, hold_first, import_rows

from bot.bookings.entries import Payment, PaymentMethod
from bot.messages import Attachment
from flights.source import Travellers

NAMES = ("OLENA KOVAL", "TARAS BONDARENKO", "IRYNA SHEVCHENKO", "ANDRII MELNYK", "SOFIIA TKACHENKO")


async def seed_bookings(site, directory, names=NAMES):
    """Return the codes of a new hold, an urgent one, one with a receipt and a request, a paid one and one to refund."""
    services, now = site.booking_services, site.dialogue.now
    await import_rows(services, directory, OUTBOUND_ROW.replace("EUR;2", "EUR;30"), INBOUND_ROW)
    codes = []
    for index, (name, age_hours) in enumerate(zip(names, (0, 23, 3, 5, 8), strict=True)):
        travellers, created = Travellers((name,), f"+38067000000{index}"), now - timedelta(hours=age_hours)
        chat = f"telegram-1:chat:{index}:{index}:0"
        codes.append((await hold_first(services, chat, now=created, travellers=travellers)).code)
    bookings = services.booking_service
    await bookings.payments.submit_receipt(codes[2], Attachment("photo", "receipt"), now)
    await bookings.correspondence.add_request(codes[2], "pet", "Летимо з котом, 4 кг у переносці", now)
    for code in codes[3:]:
        payment = Payment(code, PaymentMethod.CARD, Decimal("189.50"), "EUR", now, provider_id="2209431877")
        await bookings.payments.record_payment(code, payment, now)
    await bookings.cancel_booking(codes[4], now, actor="Оксана")
    return codes
