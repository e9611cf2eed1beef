"""The parts that every turn shares, wired together in one place."""

from dataclasses import dataclass
from random import Random

from bot.actions.bindings import Bindings, load_bindings
from bot.actions.holds import CancelHold, ForgetHolds, HoldOffer, UpdateTravellers
from bot.actions.runner import ActionRunner
from bot.actions.search import DescribeRoute, ListRoutes, SearchFlights
from bot.actions.submissions import PassSubmission
from bot.bookings.container import BookingServices, create_booking_services
from bot.bookings.search import FlightSearchService
from bot.nlg.templates import Templates, load_templates
from bot.registry.agency_reloader import AgencyReloader
from bot.registry.faq import Faq
from bot.registry.nlu_reloader import NluReloader
from bot.registry.policy_reloader import PolicyReloader
from bot.settings import Settings
from nlu_engine.batching import BatchPredictor
from nlu_engine.knowledge.answerer import Answerer, load_answerer
from nlu_engine.knowledge.graph_answerer import GraphAnswerer
from nlu_engine.knowledge.index import Index

BUILT_IN_ACTIONS = (
    SearchFlights,
    DescribeRoute,
    ListRoutes,
    HoldOffer,
    UpdateTravellers,
    CancelHold,
    ForgetHolds,
    PassSubmission,
)


@dataclass
class Services:
    settings: Settings
    predictor: BatchPredictor
    nlu: NluReloader
    policy: PolicyReloader
    agency: AgencyReloader
    booking_services: BookingServices
    search_service: FlightSearchService
    actions: ActionRunner
    bindings: Bindings
    templates: Templates
    faq: Faq
    answerer: Answerer | GraphAnswerer | None
    rng: Random

    def generate_key(self) -> str:
        return f"{self.rng.getrandbits(128):032x}"


def load_services(settings: Settings, booking_services: BookingServices | None = None) -> Services:
    nlu = NluReloader(settings)
    booking_services = booking_services or create_booking_services(settings)
    bindings, custom_actions = load_bindings(settings.home, nlu.predictor.recognizer.manifest.labels)
    built_in = [
        action(booking_services)
        for action in BUILT_IN_ACTIONS
        if booking_services.is_sandbox or action.NAME not in bindings.remote
    ]
    return Services(
        settings=settings,
        predictor=nlu.predictor,
        nlu=nlu,
        policy=PolicyReloader.from_settings(settings),
        agency=AgencyReloader(),
        booking_services=booking_services,
        search_service=booking_services.search_service,
        actions=ActionRunner([*built_in, *custom_actions], bindings.url),
        bindings=bindings,
        templates=load_templates(),
        faq=nlu.faq,
        answerer=load_answerer(settings.qa_model, Index(settings.knowledge_index))
        if settings.qa_model or settings.knowledge_index.exists()
        else None,
        rng=Random(),
    )
