from datetime import date
from decimal import Decimal
from itertools import permutations

from bot.nlg.cards import CardRenderer
from bot.nlg.templates import TemplateRenderer, load_templates
from flights.offers import Offer, Provenance
from flights.rates import load_shipped_rates
from nlu_engine.values import Cabin


def test_a_footnote_names_each_source_once_in_the_order_of_the_cards():
    templates = TemplateRenderer(load_templates(), date(2027, 1, 12))
    cards = CardRenderer(templates, load_shipped_rates())
    for first, second in permutations([Provenance.TIMETABLE, Provenance.DUFFEL, Provenance.DUFFEL_TEST], 2):
        offers = [Offer("id", (), Decimal(5000), "UAH", Cabin.ECONOMY, 0, source) for source in (first, second, first)]
        notes = (f"card.disclaimer.{first}", f"card.disclaimer.{second}", "card.local_time")
        assert cards.render_footnote(offers) == " ".join(map(templates.render_template, notes))
