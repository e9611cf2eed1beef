from phrase_tables import parametrize_phrases

from nlu_engine.grammars.times import parse_clock, parse_hours


def format_value(clock):
    return "" if clock is None else f"{clock:%H:%M}"


@parametrize_phrases("hours")
def test_hours(text, expected):
    hours = parse_hours(text)
    assert (f"{format_value(hours.after)}-{format_value(hours.before)}" if hours else "None") == expected


@parametrize_phrases("clocks")
def test_clock(text, expected):
    assert (format_value(parse_clock(text)) or "None") == expected
