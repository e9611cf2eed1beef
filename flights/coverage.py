"""The part of a query that was searched, so that a reply can report a partial search."""

from collections.abc import Iterable, Sequence
from datetime import date

from msgspec import Struct

from flights.offers import Offer


class Coverage(Struct, frozen=True, omit_defaults=True):
    """A list is set only when it is shorter than the query's, so the default means everything."""

    days: tuple[date, ...] = ()
    origins: tuple[str, ...] = ()
    destinations: tuple[str, ...] = ()
    failed: bool = False  # A request to a source failed.
    has_unpriced_round_trips: bool = False  # Their legs are in two currencies, and the exchange rate is stale.
    is_truncated: bool = False  # The source had more offers, and only the cheapest were read.

    @property
    def is_sampled(self) -> bool:
        return bool(self.days or self.origins or self.destinations)


class OfferSample(list[Offer]):
    """The offers of a search that may have left something out."""

    def __init__(self, offers: Iterable[Offer], coverage: Coverage) -> None:
        super().__init__(offers)
        self.coverage = coverage


def get_coverage(offers: Sequence[Offer]) -> Coverage:
    return offers.coverage if isinstance(offers, OfferSample) else Coverage()
