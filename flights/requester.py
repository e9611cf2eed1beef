"""The user on whose behalf a source is called. It is ambient, so that `FlightSource` and `Query` stay anonymous."""

from contextvars import ContextVar

REQUESTER_ID: ContextVar[str | None] = ContextVar("requester_id", default=None)
