"""Offers as text."""

from collections.abc import Iterator, Sequence

from bot.nlg.templates import TemplateRenderer
from flights.coverage import Coverage
from flights.offers import Carrier, Leg, Offer, Segment
from flights.rates import Rates
from nlu_engine.gazetteer import load_gazetteer

HRYVNIA = "UAH"


class CardRenderer:
    def __init__(self, templates: TemplateRenderer, rates: Rates, display_currency: str | None = None) -> None:
        self._render = templates.render_template
        self._today = templates.today
        self._rates = rates
        self._currency = display_currency or HRYVNIA

    def render_card(self, offer: Offer, party_size: int) -> str:
        render = self._render
        airlines = dict.fromkeys(_get_seller(segment) for leg in offer.legs for segment in leg.segments)
        source = render(f"card.source.{offer.source}")
        title = render("card.title", price=self.render_price(offer), count=party_size, airlines=airlines, source=source)
        legs = (
            render(direction, text=render("card.leg", leg=leg, text=self.render_stops(leg)))
            for direction, leg in zip(("card.there", "card.back"), offer.legs, strict=False)
        )
        baggage = render("card.baggage", text=self.render_baggage(offer))
        return "\n".join((title, *legs, baggage, *self._render_remarks(offer)))

    def render_price(self, offer: Offer) -> str:
        """With an estimate in the display currency, if its rate is current."""
        estimate = self._rates.convert_at_current_rate(offer.total, offer.currency, self._currency, self._today)
        price = self._render("card.price", amount=offer.total, currency=offer.currency)
        if estimate is None or offer.currency == self._currency:
            return price
        rounded = round(estimate, -1 if self._currency == HRYVNIA else 0)
        return self._render("card.rough_price", price=price, amount=rounded, currency=self._currency)

    def render_baggage(self, offer: Offer) -> str:
        allowances = [leg.baggage for leg in offer.legs]
        if len(set(allowances)) > 1:
            return self._render(
                "card.bags_by_leg", items=[each or self._render("card.no_bags", text=None) for each in allowances]
            )
        if offer.baggage and offer.checked_bags:
            return self._render("card.bags_as_given", text=offer.baggage)
        bags = offer.checked_bags
        name = "card.unknown_bags" if bags is None else "card.bags" if bags else "card.no_bags"
        return self._render(name, count=bags, text=offer.baggage)

    def render_stops(self, leg: Leg) -> str:
        kinds = {"card.stops": leg.stops, "card.landings": leg.landings}
        stops = [self._render(name, count=len(codes), airports=codes) for name, codes in kinds.items() if codes]
        return ", ".join(stops) or self._render("card.direct")

    def render_coverage(self, coverage: Coverage) -> str:
        """What a search left out, if anything."""
        parts = {"days": coverage.days, "origins": coverage.origins, "destinations": coverage.destinations}
        items = [self._render(f"coverage.{name}", dates=part, airports=part) for name, part in parts.items() if part]
        flags = ("failed", "is_truncated", "has_unpriced_round_trips")
        names = [*(["sampled"] if items else []), *(name for name in flags if getattr(coverage, name))]
        return "\n".join(self._render(f"coverage.{name}", items=items) for name in names)

    def render_footnote(self, offers: Sequence[Offer]) -> str:
        notes = [self._render(f"card.disclaimer.{source}") for source in dict.fromkeys(each.source for each in offers)]
        notes.append(self._render("card.local_time"))
        currencies = {offer.currency for offer in offers} - {self._currency}
        if converted := [each for each in currencies if self._rates.is_current(each, self._currency, self._today)]:
            notes.append(
                self._render("card.rate", day=min(self._rates.get_rate_date(c, self._currency) for c in converted))
            )
        return " ".join(notes)

    def _render_remarks(self, offer: Offer) -> Iterator[str]:
        for leg in offer.legs:
            for segment in leg.segments:
                if (operator := segment.operator) and operator.code != segment.airline:
                    flight = f"{segment.airline} {segment.number}"
                    yield self._render("card.operator", code=flight, airline=_identify_carrier(operator))
        if offer.hold_restriction:
            yield self._render(f"card.hold_restriction.{offer.hold_restriction}")


def _get_seller(segment: Segment) -> str:
    operator = segment.operator
    return _identify_carrier(operator) if operator and operator.code == segment.airline else segment.airline


def _identify_carrier(carrier: Carrier) -> str:
    """What the `airline` filter takes: a code that it can name, or else the source's own name."""
    return carrier.code if carrier.code and carrier.code in load_gazetteer().airlines else carrier.name
