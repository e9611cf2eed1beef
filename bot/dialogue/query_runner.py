"""Answering the dialogue's queries: all the reads of a turn."""

import asyncio
import logging
from datetime import datetime

from bot.actions import search
from bot.actions.runner import ActionFailedError
from bot.dialogue.effects import summarize_booking
from bot.dialogue.operator_actions import run_operator_action
from bot.dialogue.quiz import parse_question
from bot.dialogue.services import Services
from bot.dialogue.session import SessionState
from bot.store.base import reraise_outage
from common.errors import InputError
from flights.offers import Purpose
from flights.routes import RouteList
from flights.source import SourceBusy
from policies import queries
from policies.queries import Query, SourceFailure
from policies.route_facts import RouteFacts
from policies.state.offers import Results

logger = logging.getLogger(__name__)


class QueryRunner:
    def __init__(self, services: Services, chat: str, session: SessionState, now: datetime) -> None:
        self.policy = services.policy.get_chat_policy(chat)  # One turn's decisions come from one policy.
        self._services = services
        self._chat = chat
        self._session = session
        self._now = now

    async def run_query(self, query: Query) -> object:
        services, chat, now = self._services, self._chat, self._now
        match query:
            case queries.SelectAction(state, allowed):
                return self.policy.select_action(state, allowed, services.rng)
            case queries.SearchOffers(trip, purpose, replaced_booking):
                request = search.TripRequest(trip, now, purpose, replaced_booking)
                return await self._run_read(search.SearchFlights.NAME, request, Results)
            case queries.DescribeRoute(trip):
                request = search.TripRequest(trip, now, Purpose.EXTRA)
                return await self._run_read(search.DescribeRoute.NAME, request, RouteFacts)
            case queries.ListRoutes():
                routes = await self._run_read(search.ListRoutes.NAME, search.RoutesRequest(now), RouteList)
                return routes if isinstance(routes, RouteList) else RouteList()
            case queries.ReadBookings():
                return [
                    summarize_booking(each, now)
                    for each in await services.booking_services.booking_service.list_chat_bookings(chat, now)
                ]
            case queries.ForgetBookings():
                return [
                    summarize_booking(each, now)
                    for each in await services.booking_services.booking_service.forget_chat(chat, now)
                ]
            case queries.FindAnswer(prediction, is_operator_only):
                return services.faq.match_words(prediction.words, excludes_shipped=is_operator_only)
            case queries.GetFaqEntry(key):
                return services.faq.get_entry(key)
            case queries.RunOperatorAction():
                return await run_operator_action(query, services.actions, chat, self._session)
            case queries.AnswerQuiz(text):
                return await self._answer_quiz(text)

    async def _run_read[T](self, action: str, request: object, result_type: type[T]) -> T | SourceFailure:
        try:
            return await self._services.actions.run_built_in(action, self._chat, request, result_type)
        except ActionFailedError as error:
            reraise_outage(error)
            logger.exception("Looking up flights failed")
            return SourceFailure.BUSY if isinstance(error.__cause__, SourceBusy) else SourceFailure.DOWN

    async def _answer_quiz(self, text: str) -> object:
        assert self._services.answerer is not None
        try:
            question = parse_question(text)
        except InputError:
            return None
        return (await asyncio.to_thread(self._services.answerer.rank_choices, question))[0]
