"""Live offers, holds and tickets from Duffel."""

from flights.duffel.client import DuffelClient
from flights.duffel.source import DuffelSource
from flights.duffel.ticketing import DuffelTicketing

__all__ = ["DuffelClient", "DuffelSource", "DuffelTicketing"]
