"""Searches of the demo timetable, written by city."""

from datetime import UTC, date, datetime, timedelta

from flights.offers import Query
from nlu_engine.gazetteer import load_gazetteer

NOW = datetime(2027, 1, 12, 9, 0, tzinfo=UTC)
DAY = date(2027, 6, 3)


def build_query(origins, destinations, day=DAY, days=1, **options):
    return Query(_list_airports(origins), _list_airports(destinations), day, day + timedelta(days - 1), **options)


def _list_airports(cities):
    return tuple(code for city in cities.split() for code in load_gazetteer().places[city].airports)
