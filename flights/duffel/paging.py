"""One Duffel search: an offer request, and a bounded number of its pages."""

import asyncio
import logging
from datetime import datetime

import msgspec

from flights.duffel import wire
from flights.duffel.client import DuffelClient
from flights.duffel.parsing import PARSE_ERRORS, get_countries, parse_offer
from flights.duffel.sampling import SearchRequest
from flights.offers import Offer
from flights.source import SourceDown

MAX_PAGE_COUNT = 3

logger = logging.getLogger(__name__)


class OfferPager:
    """Collects the offers of `request`. Those of earlier pages remain when `fetch_offers` raises."""

    def __init__(self, client: DuffelClient, request: SearchRequest, excluded_countries: frozenset[str]) -> None:
        self._client = client
        self._request = request
        self._excluded_countries = excluded_countries
        self.offers: dict[str, Offer] = {}
        self.expiry_times: set[datetime] = set()
        self.has_invalid_offers = False
        self.is_truncated = False

    async def fetch_offers(self) -> None:
        try:
            async with asyncio.timeout(self._client.timeouts.search):
                await self._fetch_pages(await self._client.create_offer_request(self._request.body))
        except TimeoutError:
            raise SourceDown(f"Duffel's search took over {self._client.timeouts.search} seconds") from None

    async def _fetch_pages(self, request_id: str) -> None:
        filters: dict[str, str] = {}
        for _ in range(MAX_PAGE_COUNT):
            if not (cursor := await self._fetch_page(request_id, **filters)):
                return
            filters["after"] = cursor
        self.is_truncated = True
        # Direct flights are the commonest filter, and often cost more than hundreds of connections.
        await self._fetch_page(request_id, max_connections=0)

    async def _fetch_page(self, request_id: str, **filters: str | int) -> str | None:
        """Return the cursor of the next page."""
        page = await self._client.list_offers(request_id, **filters)
        for encoded_offer in page.data:
            self._add_offer(encoded_offer)
            await asyncio.sleep(0)  # Parsing a whole page at once would block other chats.
        return page.next_cursor

    def _add_offer(self, encoded_offer: msgspec.Raw) -> None:
        try:
            wire_offer = msgspec.json.decode(encoded_offer, type=wire.Offer)
            offer = parse_offer(wire_offer, self._request.cabin)
        except PARSE_ERRORS as error:
            logger.warning("An offer from Duffel cannot be parsed: %s", error)
            self.has_invalid_offers = True
            return
        if _matches_request(offer, self._request) and self._excluded_countries.isdisjoint(get_countries(wire_offer)):
            self.offers[offer.id] = offer
            self.expiry_times.add(wire_offer.expires_at)


def _matches_request(offer: Offer, request: SearchRequest) -> bool:
    """Duffel may add other cabins, and a city code may include airports that were not requested."""
    outbound = offer.legs[0]
    is_route = outbound.origin in request.origin.airports and outbound.destination in request.destination.airports
    return is_route and offer.cabin is request.cabin
