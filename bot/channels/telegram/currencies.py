"""Amounts in Telegram Payments, which are integers of a currency's minor unit."""

from decimal import Decimal

DEFAULT_EXPONENT = 2
EXPONENTS = {
    **dict.fromkeys(("CLP", "ISK", "JPY", "KRW", "PYG", "UGX", "VND"), 0),
    **dict.fromkeys(("BHD", "IQD", "JOD"), 3),
}


def convert_to_minor_units(amount: Decimal, currency: str) -> int:
    return round(amount.scaleb(EXPONENTS.get(currency, DEFAULT_EXPONENT)))


def convert_from_minor_units(amount: int, currency: str) -> Decimal:
    return Decimal(amount).scaleb(-EXPONENTS.get(currency, DEFAULT_EXPONENT))
