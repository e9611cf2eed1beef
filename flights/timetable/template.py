"""The sample sheet that `leleka timetable template` writes."""

from datetime import date, timedelta

from flights.timetable.messages import get_field_title
from flights.timetable.writing import Cell

TEMPLATE_FIELDS = (
    *("flight", "origin", "destination", "departs", "arrives", "weekdays", "first", "last", "day"),
    *("price", "currency", "seats", "baggage", "aircraft", "cabin", "child_price", "infant_price"),
)


def build_template_rows(today: date) -> list[tuple[Cell, ...]]:
    """Return the header, a weekly flight, its overnight return flight, and a one-day flight."""
    first, last, day = (f"{today + timedelta(offset_days):%d.%m.%Y}" for offset_days in (7, 180, 30))
    unused = (None,) * 3
    return [
        tuple(map(get_field_title, TEMPLATE_FIELDS)),
        (
            *("PQ 7101", "Кишинів", "Анталія", "6:40", "9:50", "пн, чт", first, last, None),
            *(189, "EUR", 30, "20 кг", "Boeing 737-800", "економ", 159, 30),
        ),
        (
            *("PQ 7102", "Анталія", "Кишинів", "23:10", "0:20", "пн, чт", first, last, None),
            *(175, "EUR", 30, "20 кг", "Boeing 737-800", "економ", 145, 30),
        ),
        ("PQ 7305", "KRK", "HRG", "9:15", "14:35", *unused, day, 12500, "UAH", 12, "ні", None, *unused),
    ]
