"""The result type of checks."""

from enum import StrEnum

from msgspec import Struct


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"  # The bot can run, and the exit code stays 0.
    FAILURE = "failed"


class Finding(Struct, frozen=True):
    level: Level
    text: str
    fix: str = ""


def report_ok(text: str) -> Finding:
    return Finding(Level.OK, text)


def report_warning(text: str, fix: str = "") -> Finding:
    return Finding(Level.WARNING, text, fix)


def report_failure(text: str, fix: str) -> Finding:
    return Finding(Level.FAILURE, text, fix)
