"""Dated exchange rates, for budgets and for rough hryvnia amounts."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import UNSET, Struct, defstruct
from msgspec.structs import asdict, replace

from common.errors import InputError
from common.files import write_atomically
from common.yaml_files import read_yaml
from flights.data_files import DATA_DIRECTORY, TextAmount, TextDate, decode_text_value
from flights.offers import Offer, get_ranking_price

FILENAME = "rates.yaml"
BANK_FILENAME = "national-bank-rates.json"
MAX_RATE_AGE = timedelta(days=30)
MIN_BANK_RATE, MAX_BANK_RATE = Decimal("1e-9"), Decimal("1e9")
OTHER_CURRENCIES = ("USD", "PLN", "GBP", "CZK", "HUF", "RON", "MDL", "CHF", "TRY")
MAX_RATE_RATIO = 5  # A rate that differs from the shipped one by more than this factor is a typo.
CENT = Decimal("0.01")
UNKNOWN_RATE_PENALTY = Decimal(10**12)


class Rate(Struct, frozen=True):
    per_euro: Decimal
    dated: date


class Rates(Struct):
    """Kept against the euro, so a new hryvnia rate does not distort the older rates between other currencies."""

    by_currency: Mapping[str, Rate]

    @property
    def dated(self) -> date:
        """The date of the rate between the euro and the hryvnia."""
        return self.by_currency["UAH"].dated

    def get_rate_date(self, source: str, target: str) -> date:
        """The date of the oldest rate behind a conversion between two known currencies."""
        return min(self.by_currency[source].dated, self.by_currency[target].dated)

    def is_current(self, source: str, target: str, today: date) -> bool:
        """Whether a conversion needs no rate, or only rates that are at most `MAX_RATE_AGE` old."""
        if source == target:
            return True
        return {source, target} <= self.by_currency.keys() and today - self.get_rate_date(
            source, target
        ) <= MAX_RATE_AGE

    def convert_at_current_rate(self, amount: Decimal, source: str, target: str, today: date) -> Decimal | None:
        """For any amount that a traveller sees or pays. None when the rate is stale or unknown."""
        return self.convert_amount(amount, source, target) if self.is_current(source, target, today) else None

    def convert_amount(self, amount: Decimal, source: str, target: str) -> Decimal | None:
        """For comparisons: uses the last known rate, however old. Rounded to cents. None when there is no rate."""
        if source == target:
            return amount
        if source not in self.by_currency or target not in self.by_currency:
            return None
        exact = amount * self.by_currency[target].per_euro / self.by_currency[source].per_euro
        return (exact / CENT).to_integral_value(ROUND_HALF_UP) * CENT

    def convert_to_euros(self, amount: Decimal, currency: str) -> Decimal:
        """For ranking only: not rounded, and last when there is no rate."""
        rate = self.by_currency.get(currency)
        return amount / rate.per_euro if rate else UNKNOWN_RATE_PENALTY + amount

    def sort_by_price(self, offers: Sequence[Offer]) -> list[Offer]:
        if len({offer.currency for offer in offers}) > 1:
            offers = [replace(offer, in_euros=self.convert_to_euros(offer.total, offer.currency)) for offer in offers]
        return sorted(offers, key=get_ranking_price)


_RatesFile = defstruct(
    "RatesFile",
    [
        ("date", TextDate),
        ("EUR", TextAmount),
        *((code, TextAmount, UNSET) for code in OTHER_CURRENCIES),
        ("version", Literal[1], 1),
    ],
    forbid_unknown_fields=True,
)


class _BankQuote(Struct):
    """One element of the National Bank's response. `rate` is in hryvnias for one unit."""

    cc: str
    rate: Decimal
    exchangedate: str


def load_rates(home: Path) -> Rates:
    """Merge the shipped rates, the National Bank's and the operator's file, in rising precedence.

    A rate is skipped when the one that it would override is more than `MAX_RATE_AGE` newer.
    """
    merged = dict(load_shipped_rates().by_currency) | _read_bank_file(home / BANK_FILENAME)
    if (path := home / FILENAME).exists():
        overrides = _read_rates_file(path)
        try:
            _check_plausibility(overrides)
        except ValueError as error:
            raise InputError(f"{path}: {error}") from None
        merged |= {code: rate for code, rate in overrides.items() if merged[code].dated - rate.dated <= MAX_RATE_AGE}
    return Rates(merged)


def load_shipped_rates() -> Rates:
    return Rates(_read_rates_file(DATA_DIRECTORY / FILENAME))


def save_bank_rates(home: Path, content: bytes) -> None:
    """Save the National Bank's response `content` for `load_rates`, or raise `ValueError` if it is unusable."""
    _parse_bank_response(content)
    write_atomically(home / BANK_FILENAME, content)


def _read_bank_file(path: Path) -> dict[str, Rate]:
    try:
        return _parse_bank_response(path.read_bytes())
    except FileNotFoundError, ValueError:  # The file is a cache, and the next download replaces it.
        return {}


def _parse_bank_response(content: bytes) -> dict[str, Rate]:
    quotes = {
        quote.cc: quote
        for quote in msgspec.json.decode(content, type=list[_BankQuote])
        if quote.rate.is_finite() and MIN_BANK_RATE < quote.rate < MAX_BANK_RATE
    }
    if (euro := quotes.get("EUR")) is None:
        raise ValueError("the response has no rate for EUR")
    rates = {"UAH": Rate(euro.rate, TextDate(euro.exchangedate).value)}
    rates |= {code: Rate(euro.rate / quote.rate, TextDate(quote.exchangedate).value) for code, quote in quotes.items()}
    _check_plausibility({"UAH": rates["UAH"]})
    return rates


def _check_plausibility(rates: Mapping[str, Rate]) -> None:
    shipped = load_shipped_rates().by_currency
    for code, rate in rates.items():
        if not 1 / MAX_RATE_RATIO < rate.per_euro / shipped[code].per_euro < MAX_RATE_RATIO:
            key = "EUR" if code == "UAH" else code
            expected = shipped["UAH"].per_euro / shipped[key].per_euro
            raise ValueError(f"give the hryvnias for one {key}, a number near {expected:.3g} - at `{key}`")


def _read_rates_file(path: Traversable) -> dict[str, Rate]:
    file = asdict(read_yaml(path, _RatesFile, decode_text_value))
    euro = file["EUR"].value
    hryvnias = {"UAH": Decimal(1), "EUR": euro} | {
        code: file[code].value for code in OTHER_CURRENCIES if file[code] is not UNSET
    }
    return {code: Rate(euro / price, file["date"].value) for code, price in hryvnias.items()}
