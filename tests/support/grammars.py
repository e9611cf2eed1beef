"""Every grammar at once, with what must hold of any date that they read."""

from datetime import date, timedelta

from nlu_engine.grammars import dates, money, numbers, options, times
from nlu_engine.resolvers import offers, party
from nlu_engine.values import DateRange, DateRejection

PARSERS = (
    numbers.parse_number,
    money.parse_money,
    party.count_people,
    party.parse_age,
    times.parse_hours,
    times.parse_clock,
    dates.parse_shift,
    options.parse_cabin,
    options.parse_sort,
    offers.parse_offer,
    options.is_nonstop_requested,
    options.is_one_way,
    options.is_for_all,
)


def run_all_parsers(text, today=date(2027, 3, 10), ahead=40):
    for read in PARSERS:
        read(text)
    if phrase := dates.parse_date(text):
        leaving = today + timedelta(ahead)
        for current in (None, DateRange(leaving, leaving), DateRange(today, leaving)):
            days = phrase.with_month_of(phrase).resolve_departure(today, current)
            assert isinstance(days, DateRejection) or today <= days.first <= days.last
        back = phrase.resolve_return(today, leaving)
        assert isinstance(back, DateRejection) or back >= leaving
