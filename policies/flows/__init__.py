"""The flows, in the order in which they get a frame."""

from policies.actions import Action
from policies.flows.additional_trip import AdditionalTripFlow
from policies.flows.base import Flow
from policies.flows.booking import BookingFlow
from policies.flows.booking_changes import BookingChangesFlow
from policies.flows.booking_status import BookingStatusFlow
from policies.flows.faq import FaqFlow
from policies.flows.faq_routing import FaqRoutingFlow
from policies.flows.forget import ForgetFlow
from policies.flows.handoff import HandoffFlow
from policies.flows.multi_city import MultiCityFlow
from policies.flows.offer_questions import OfferQuestionsFlow
from policies.flows.open_search import OpenSearchFlow
from policies.flows.operator_actions import OperatorActionsFlow
from policies.flows.payment import PaymentFlow
from policies.flows.price_watch import PriceWatchFlow
from policies.flows.quiz import QuizFlow
from policies.flows.route_questions import RouteQuestionsFlow
from policies.flows.search import SearchFlow
from policies.flows.small_talk import SmallTalkFlow
from policies.flows.special_requests import SpecialRequestsFlow
from policies.flows.suggestions import SuggestionFlow

SEARCH = SearchFlow()
FLOWS: tuple[Flow, ...] = (
    ForgetFlow(),
    OperatorActionsFlow(),
    QuizFlow(),
    FaqRoutingFlow(),
    BookingStatusFlow(),
    SpecialRequestsFlow(),
    PaymentFlow(),
    OfferQuestionsFlow(),
    RouteQuestionsFlow(),
    FaqFlow(),
    HandoffFlow(),
    PriceWatchFlow(),
    AdditionalTripFlow(),
    BookingChangesFlow(),
    BookingFlow(),
    MultiCityFlow(),
    OpenSearchFlow(),
    SmallTalkFlow(),
    SuggestionFlow(),
    SEARCH,
)
FLOWS_BY_NAME = {flow.name: flow for flow in FLOWS}


def get_action_flow(action: Action) -> Flow:
    return next((flow for flow in FLOWS if action in flow.actions), SEARCH)
