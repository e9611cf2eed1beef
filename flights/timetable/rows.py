"""Building a row's flights from its parsed cells."""

from datetime import date, time, timedelta
from decimal import Decimal

from msgspec import Struct

from flights.rates import CENT
from flights.timetable.amounts import Discount
from flights.timetable.cells import Values
from flights.timetable.datetimes import DateRange, TimeCell, iterate_days, parse_date_ranges
from flights.timetable.header import REQUIRED_FIELDS, SUBSTITUTE_FIELDS, Header
from flights.timetable.headings import PRICE_FIELDS
from flights.timetable.messages import CellError, format_message, quote_text
from flights.timetable.notes import Status
from flights.timetable.schedule import Flight
from flights.timetable.zones import MINUTES_PER_DAY, compute_duration_minutes
from nlu_engine.values import Cabin

EVERY_WEEKDAY = 0b1111111
MAX_ARRIVAL_OFFSET_DAYS = 2


class Row(Struct, frozen=True, gc=False):
    """A flight with the row that gave it. One row gives several when it lists dates or its period is interrupted."""

    header: Header
    index: int
    flight: Flight
    departure_offset: int = 0  # Days after the row's date, for a departure at 24:20.
    arrival_offset: int | None = None  # Days after the row's date, if the row says.
    excluded_days: frozenset[date] = frozenset()

    @property
    def location(self) -> str:
        return self.header.sheet.describe_location(self.index)


class Cancellation(Struct, frozen=True):
    """A cancelled or struck-through row. A None field matches any flight."""

    location: str
    is_struck: bool
    flight_number: tuple[str, int]
    origin: str | None
    destination: str | None
    cabin: Cabin | None
    departs: time | None
    weekdays: int
    first: date
    last: date


def find_cell_errors(values: Values) -> dict[str, str]:
    """Return the message of each invalid cell, and of each required cell that is empty, by field."""
    errors = {field: str(value) for field, value in values.items() if isinstance(value, ValueError)}
    for field in REQUIRED_FIELDS:
        substitute = SUBSTITUTE_FIELDS.get(field, field)
        if values.get(field) is None and values.get(substitute) is None:
            errors[substitute if substitute in values else field] = format_message("empty_cell")
    return errors


def build_rows(header: Header, row_index: int, values: Values, is_closed: bool = False) -> list[Row]:
    """Return a row for each period in `values`, which have no cell errors. Raise `CellError` if they conflict."""
    origin, destination = values.get("route") or (values["origin"], values["destination"])
    if origin == destination:
        raise CellError("same_airports", "destination")
    departure, arrival = values["departs"], values["arrives"]
    if departure.day_offset and (departure.day_offset > 1 or departure.time.hour):
        raise CellError("departure_on_later_day", "departs")
    prices, currency = _resolve_prices(header, values)
    seat_count = 0 if is_closed else _resolve_seat_count(values)
    weekdays, periods = _resolve_periods(values)
    arrival_offset = _resolve_arrival_offset(values, periods)
    (airline, number), baggage = values["flight"], values.get("baggage")
    rows = []
    for first, last in periods:
        minutes = compute_duration_minutes(origin, destination, first, departure.time, arrival.time)
        flight = Flight(
            airline=airline,
            number=number,
            origin=origin,
            destination=destination,
            departs=departure.time,
            arrives=arrival.time,
            # Unless the row says otherwise, the arrival is the first such time after take-off.
            days_later=-((minutes - 1) // MINUTES_PER_DAY) if arrival_offset is None else arrival_offset,
            weekdays=weekdays,
            first=first,
            last=last,
            price=prices["price"],
            currency=currency,
            seats=seat_count,
            cabin=values.get("cabin") or Cabin.ECONOMY,
            child_price=prices.get("child_price"),
            infant_price=prices.get("infant_price"),
            checked_bags=baggage.checked_bag_count if baggage else None,
            aircraft=values.get("aircraft"),
            baggage=baggage.allowance if baggage else None,
        )
        rows.append(Row(header, row_index, flight, departure.day_offset or 0, arrival_offset))
    return rows


def build_cancellations(location: str, values: Values, is_struck: bool) -> list[Cancellation]:
    """Return a cancellation for each period. Only the flight number and the dates have to be valid."""
    valid = {field: value for field, value in values.items() if not isinstance(value, ValueError | Status)}
    if not valid.get("flight"):
        raise CellError("unidentified_cancellation", "flight")
    weekdays, periods = _resolve_periods(valid | {"weekdays": valid.get("weekdays") or EVERY_WEEKDAY})
    origin, destination = valid.get("route") or (valid.get("origin"), valid.get("destination"))
    departs = valid["departs"].time if valid.get("departs") else None
    return [
        Cancellation(
            location, is_struck, valid["flight"], origin, destination, valid.get("cabin"), departs, weekdays, *period
        )
        for period in periods
    ]


def resolve_excluded_days(text: str, rows: list[Row]) -> frozenset[date]:
    """Return the days that `text` lists. A date without a year gets the one in which the row operates on it."""
    first, last = rows[0].flight.first, max(row.flight.last for row in rows)
    candidates, error = [], None
    for year in range(first.year, last.year + 1):
        try:
            candidates.append(parse_date_ranges(text, year))
        except CellError as year_error:  # 29 February exists only in some years.
            error = year_error
    if not candidates:
        raise CellError("invalid_cell", text=quote_text(text), error=error)
    excluded_days = set()
    for item_ranges in zip(*candidates, strict=False):
        item_days = {
            day
            for start, end in set(item_ranges)
            for day in iterate_days(max(start, first), min(end, last))
            if any(row.flight.flies_on(day) for row in rows)
        }
        if not item_days:
            raise CellError("unused_exclusion", text=quote_text(text))
        excluded_days |= item_days
    return frozenset(excluded_days)


def _resolve_prices(header: Header, values: Values) -> tuple[dict[str, Decimal], str]:
    adult_price, adult_currency = values["price"]
    currency = values.get("currency") or adult_currency or header.fields["price"].heading.currency
    if currency is None:
        raise CellError("missing_currency", "price")
    if not adult_price:
        raise CellError("zero_price", "price")
    prices = {}
    for field in PRICE_FIELDS:
        if isinstance(price := values.get(field), Discount):
            prices[field] = (adult_price * (100 - price.percentage) / 100).quantize(CENT)
        elif price:
            heading_currency = header.fields[field].heading.currency or header.fields["price"].heading.currency
            if (own_currency := price.currency or heading_currency or currency) != currency:
                raise CellError("currency_mismatch", field, currency=own_currency, row_currency=currency)
            prices[field] = price.amount
    return prices, currency


def _resolve_seat_count(values: Values) -> int:
    """Return the seats left for the bot: the block without those sold elsewhere."""
    seat_count: int | None = values.get("seats")
    sold_count: int | None = values.get("sold_seats")
    free_count: int | None = values.get("free_seats")
    if seat_count is None:
        return free_count or 0
    if (expected_count := seat_count - (sold_count or 0)) < 0:
        raise CellError("oversold", "sold_seats", sold_count=sold_count, seat_count=seat_count)
    if free_count is None:
        return expected_count
    if free_count > expected_count or (sold_count is not None and free_count != expected_count):
        raise CellError("inconsistent_seats", "free_seats", free_count=free_count, expected_count=expected_count)
    return free_count


def _resolve_periods(values: Values) -> tuple[int, list[DateRange]]:
    sources = {field: values[field] for field in ("period", "day") if values.get(field)}
    first, last, departure = values.get("first"), values.get("last"), values.get("departs")
    if first and last:
        if last < first:
            raise CellError("last_before_first", "last")
        sources = {"first": [(first, last)]} | sources
    elif (first or last) and list(sources.values()) != [[(first or last,) * 2]]:
        raise CellError("missing_dates", "last" if first else "first")
    if departure and departure.day:
        sources["departs"] = [(departure.day, departure.day)]
    if not sources:
        raise CellError("missing_dates", next((field for field in ("day", "period") if field in values), "first"))
    periods, weekdays = next(iter(sources.values())), values.get("weekdays")
    for field, source in sources.items():
        if source != periods:
            raise CellError("conflicting_dates", field)
    for start, end in periods:
        if weekdays is None and start != end:
            raise CellError("missing_weekdays", "weekdays")
        first_week = iterate_days(start, min(end, start + timedelta(6)))
        if weekdays and not any(weekdays >> day.weekday() & 1 for day in first_week):
            raise CellError("no_operating_day", "weekdays")
    return weekdays or EVERY_WEEKDAY, periods


def _resolve_arrival_offset(values: Values, periods: list[DateRange]) -> int | None:
    arrival: TimeCell = values["arrives"]
    arrival_day: date | None = values.get("arrival_day") or arrival.day
    if arrival_day is None:
        return arrival.day_offset
    field, day = "arrival_day" if values.get("arrival_day") else "arrives", periods[0][0]
    offset = (arrival_day - day).days
    if periods != [(day, day)] or arrival.day_offset not in (None, offset) or arrival.day not in (None, arrival_day):
        raise CellError("conflicting_dates", field)
    if offset > MAX_ARRIVAL_OFFSET_DAYS:
        raise CellError("arrival_too_late", field)
    return offset
