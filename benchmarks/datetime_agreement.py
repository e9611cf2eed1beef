"""How often the grammars agree with the test expectations of four other parsers.

    python benchmarks/datetime_agreement.py expressions.tsv [--show]

The file's columns are expression, reference_time, expected, kind, grain and source. docs/dates.md explains the result.
"""

import argparse
import csv
from collections import Counter
from datetime import date, datetime, time, timedelta
from pathlib import Path

from nlu_engine.grammars.dates import parse_date
from nlu_engine.grammars.numbers import parse_number
from nlu_engine.grammars.times import parse_clock, parse_hours
from nlu_engine.values import DateRange, DateRejection

Row = dict[str, str]
CLOCK_GRAINS = ("hour", "minute", "second")
DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 360}


def compare_row(row: Row) -> tuple[bool, object]:
    """Whether the grammars agree with the row, and what they say."""
    text, kind, expected = row["expression"].lower(), row["kind"], row["expected"]
    if kind in ("number", "ordinal"):
        number = parse_number(text)
        return number == float(expected), number
    if kind == "duration":
        phrase = parse_date(text)
        stay = phrase and phrase.stay
        return row["grain"] in DAYS_IN and stay == int(expected) * DAYS_IN[row["grain"]], stay
    if kind in ("after", "before"):
        hours = parse_hours(text)
        return hours is not None and getattr(hours, kind) == datetime.fromisoformat(expected).time(), hours
    return compare_datetime(text, row)


def compare_datetime(text: str, row: Row) -> tuple[bool, object]:
    """The model tells dates from times, but these rows have no spans: both grammars read the whole text."""
    now = datetime.fromisoformat(row["reference_time"])
    first, *rest = map(datetime.fromisoformat, row["expected"].split("/"))
    # Duckling leaves an interval's end out.
    last = rest[0] - timedelta(minutes=row["source"] == "duckling") if rest else first
    # Without a grain, a bare date comes at midnight, at noon or at the reference's time of day.
    is_bare = first.time() in (time(0), time(12), now.time())
    has_clock = row["grain"] in CLOCK_GRAINS if row["grain"] else not is_bare

    phrase = parse_date(text)
    if phrase and (not has_clock or first.date() != now.date()):
        days = phrase.resolve_departure(now.date(), None)
        agrees = is_same_range(days, first.date(), last.date() if rest else None, now.date())
        if not (agrees and has_clock):
            return agrees, days
    if rest:
        hours = parse_hours(text)
        agrees = hours is not None and (hours.after, hours.before or time(23, 59)) == (first.time(), last.time())
        return agrees, hours
    clock = parse_clock(text)
    return clock == first.time().replace(second=0), clock


def is_same_range(days: DateRange | DateRejection, first: date, last: date | None, today: date) -> bool:
    """A period given by its first day is compared from today on; one that is over must be refused as past."""
    if isinstance(days, DateRange):
        is_under_way = days.first == today and days.last > today > first
        return (days.first == first or is_under_way) and last in (None, days.last)
    return days is DateRejection.PAST and (last or first) < today


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("expressions", type=Path)
    parser.add_argument("--show", action="store_true", help="list the disagreements")
    arguments = parser.parse_args()
    with arguments.expressions.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))

    agreed: Counter[str] = Counter()
    for row in rows:
        agrees, ours = compare_row(row)
        agreed[row["source"]] += agrees
        if arguments.show and not agrees:
            print(row["source"], row["expression"], row["expected"], ours, sep="\t")
    for source, total in Counter(row["source"] for row in rows).most_common():
        print(f"{source:16}{agreed[source]:4} of {total:3}  {agreed[source] / total:.0%}")
    print(f"{'all':16}{agreed.total():4} of {len(rows):3}  {agreed.total() / len(rows):.0%}")


if __name__ == "__main__":
    main()
