"""Parsers of the cells that hold money or counts. Each raises `CellError`."""

import re
from decimal import Decimal
from typing import NamedTuple

from flights.rates import CENT, OTHER_CURRENCIES
from flights.timetable.messages import CellError
from flights.timetable.words import VOCABULARY, fold_text

MAX_SEAT_COUNT = 999
MIN_CHECKED_BAG_KILOGRAMS = 10
CURRENCIES = ("UAH", "EUR", *OTHER_CURRENCIES)  # Those with a rate, so that any two prices can be compared.
CURRENCY_CODES = {name: code for code in CURRENCIES for name in (code.lower(), *VOCABULARY.currencies.get(code, ()))}

_PRICE = re.compile(r"([^\d.,+-]*)(\d[\d.,]*)(\D*)")
_DIGIT_GROUP_SEPARATOR = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_NUMBER = re.compile(
    r"(?P<whole>\d{1,8}|\d{1,3}(?P<group>[.,])\d{3}(?:(?P=group)\d{3})?)(?:(?!(?P=group))[.,](?P<cents>\d{1,2}))?"
)
_PERCENTAGE = re.compile(r"(-|знижка -?)? ?(100|\d\d?(?:[.,]\d\d?)?) ?%")
_SEAT_COUNT = re.compile(r"0*(\d{1,3})(?:[.,]0{1,2})?(?: ?(?:місц[ьяе]|шт|seats?)\.?)?")

_KILOGRAMS = r"(?: ?(?:кг|kg)\.?)"
_CABIN_BAG = r"(?:ручн\w+(?: поклаж\w+| кладь)?|р/п|hand(?: luggage| baggage)?|cabin(?: bag)?)"
_CABIN_ALLOWANCE = rf"(?:{_CABIN_BAG}:? ?)?(?:(?:1 ?[xх×*] ?|до )?\d\d?{_KILOGRAMS}?)?(?: ?{_CABIN_BAG})?"
_BAGGAGE = re.compile(
    rf"(?:багаж )?(?:(?P<count>\d)(?:[.,]0+| ?[xх×*] ?\d\d{_KILOGRAMS}?| ?(?:pcs?|шт\.?|валіз\w*|місц[ея])"
    rf"(?:,? \(?(?:по |до )?\d\d{_KILOGRAMS}\)?)?)|(?:до )?(?P<number>\d\d?)(?P<unit>{_KILOGRAMS})?\.?)(?: багаж\w*)?"
    rf"(?: ?[+/,(] ?\+?{_CABIN_ALLOWANCE}\)?)?"
)
_CABIN_BAG_ONLY = re.compile(rf"(?:лише |тільки |only )?(?=.*{_CABIN_BAG}){_CABIN_ALLOWANCE}(?: only)?")


class Price(NamedTuple):
    amount: Decimal
    currency: str | None = None  # None unless the cell names one.


class Discount(NamedTuple):
    percentage: Decimal  # Off the adult's price.


class Baggage(NamedTuple):
    checked_bag_count: int
    allowance: str


def parse_currency(text: str) -> str:
    if code := CURRENCY_CODES.get(text.casefold().rstrip(".")):
        return code
    raise CellError("invalid_currency", currencies=", ".join(CURRENCIES))


def parse_price(text: str) -> Price:
    price = _PRICE.fullmatch(_DIGIT_GROUP_SEPARATOR.sub("", text))
    number = price and _NUMBER.fullmatch(price[2])
    if not (price and number):
        raise CellError("invalid_price", currencies=", ".join(CURRENCIES))
    whole = re.sub("[.,]", "", number["whole"])
    if number["group"] and not number["cents"] and len(price[2]) - len(whole) == 1:
        raise CellError("ambiguous_price", whole=whole)
    affix = (price[1] + price[3]).strip()
    currency = CURRENCY_CODES.get(affix.casefold().rstrip("."))
    if affix and currency is None:
        raise CellError("invalid_price", currencies=", ".join(CURRENCIES))
    return Price(Decimal(f"{whole}.{number['cents'] or 0}").quantize(CENT), currency)


def parse_reduced_price(text: str) -> Price | Discount:
    """Parse a child's or an infant's fare, which may also be free or a discount such as -20%."""
    folded = fold_text(text)
    if folded in VOCABULARY.free_fares:
        return Discount(Decimal(100))
    if percentage := _PERCENTAGE.fullmatch(folded):
        if not percentage[1]:
            raise CellError("ambiguous_percentage")
        return Discount(Decimal(percentage[2].replace(",", ".")))
    return parse_price(text)


def parse_seat_count(text: str) -> int:
    if (count := _SEAT_COUNT.fullmatch(text.casefold())) is None:
        raise CellError("invalid_seat_count", limit=MAX_SEAT_COUNT)
    return int(count[1])


def parse_baggage(text: str, is_in_kilograms: bool = False) -> Baggage:
    """A weight is one checked bag, and what follows a plus sign is cabin baggage: «20+7 кг»."""
    folded = fold_text(text)
    if folded in VOCABULARY.bags:
        return Baggage(VOCABULARY.bags[folded], text)
    if _CABIN_BAG_ONLY.fullmatch(folded):
        return Baggage(0, text)
    if (match := _BAGGAGE.fullmatch(folded)) is None:
        raise CellError("invalid_baggage")
    if match["count"]:
        return Baggage(int(match["count"]), text)
    number = int(match["number"])
    if number < MIN_CHECKED_BAG_KILOGRAMS and not (is_in_kilograms or match["unit"] or "кг" in folded):
        return Baggage(number, text)
    return Baggage(int(number >= MIN_CHECKED_BAG_KILOGRAMS), f"{text} кг" if re.fullmatch(r"[\d +/]+", text) else text)
