"""A synthetic timetable, so that the bot has flights to offer with no account and no network."""

from flights.demo.source import DemoSource

__all__ = ["DemoSource"]
