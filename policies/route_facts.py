"""What is known of a route, for answering questions about it."""

from collections.abc import Iterable

from msgspec import Struct

from flights.coverage import Coverage
from flights.offers import Leg, Offer, Provenance

MAX_LISTED_COUNT = 6


class RouteFacts(Struct, frozen=True):
    """Of the direct flights or, where there are none, of the connections."""

    count: int = 0
    direct: bool = False
    airlines: tuple[str, ...] = ()
    aircraft: tuple[str, ...] = ()
    earliest: tuple[Leg, ...] = ()
    fastest: Leg | None = None
    source: Provenance | None = None
    coverage: Coverage = Coverage()


def summarize_offers(offers: Iterable[Offer]) -> RouteFacts:
    sources = {offer.legs[0]: offer.source for offer in offers}
    direct = [leg for leg in sources if leg.is_direct]
    legs = sorted(direct or sources, key=lambda leg: leg.departs)
    if not legs:
        return RouteFacts()
    segments = [segment for leg in legs for segment in leg.segments]
    return RouteFacts(
        count=len(legs),
        direct=bool(direct),
        airlines=tuple(dict.fromkeys(segment.airline for segment in segments)),
        aircraft=tuple(dict.fromkeys(segment.aircraft for segment in segments if segment.aircraft)),
        earliest=tuple(legs[:MAX_LISTED_COUNT]),
        fastest=min(legs, key=lambda leg: leg.duration),
        source=sources[legs[0]],
    )
