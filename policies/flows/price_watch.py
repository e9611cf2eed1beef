"""Price watches: one message each time a trip gets cheaper than the user was last told."""

import zlib
from collections.abc import Sequence
from datetime import timedelta
from types import MappingProxyType

from msgspec.structs import replace

from flights.offers import Offer, Purpose
from nlu_engine.frame import Act, EntityCandidates
from nlu_engine.gazetteer import load_gazetteer
from policies.acts import OfferCard, OfferFootnote, TripSummary, create_act, create_button, name_source
from policies.callbacks import CallbackData
from policies.events import DialogueInput, SystemEvent, TimerFired
from policies.flows.base import Flow
from policies.flows.search import resume_search
from policies.queries import SearchOffers, SourceFailure, Steps
from policies.state.dialogue import SINGLE_ADULT, Watch
from policies.state.offers import Results
from policies.state.trip import Trip
from policies.tracking.roles import is_same_place
from policies.tracking.transitions import reset_trip
from policies.turn import Turn

CHECK_INTERVAL = timedelta(hours=6)
MAX_WATCH_COUNT = 5
STOP, OPEN = "unwatch", "open_watch"


class PriceWatchFlow(Flow):
    name = "price_watch"
    trigger_acts = frozenset({Act.WATCH, Act.LIST_WATCHES, Act.UNWATCH})
    callback_types = frozenset({STOP, OPEN})
    commands = MappingProxyType({"watches": Act.LIST_WATCHES})

    def start_turn(self, turn: Turn, dialogue_input: DialogueInput) -> None:
        if turn.state.watches:
            _set_watches(
                turn, [w for w in turn.state.watches if w.trip.date and w.trip.date.last >= turn.context.today]
            )

    def handle_event(self, turn: Turn, event: SystemEvent) -> Steps:
        due_time = turn.state.next_watch_check
        if isinstance(event, TimerFired) and due_time and due_time <= turn.context.now:
            watches = []
            for watch in turn.state.watches:
                watches.append((yield from _check_watch(turn, watch)))  # noqa: PERF401
            turn.update_state(watches=tuple(watches), next_watch_check=turn.context.now + CHECK_INTERVAL)

    def handle_callback(self, turn: Turn, data: CallbackData) -> None:
        watch = next((watch for watch in turn.state.watches if watch.id == data.argument), None)
        if data.type == STOP:
            _stop_watch(turn, watch)
        elif watch:
            turn.state = replace(reset_trip(turn.state), trip=watch.trip)
        else:
            turn.add_act("stale")
            resume_search(turn)

    def handle_frame(self, turn: Turn) -> None:
        if turn.has_act([Act.LIST_WATCHES]):
            _list_watches(turn, "watches.title")
        elif turn.has_act([Act.UNWATCH]):
            turn.update_state(is_watch_requested=False)
            named = [m.value.options for m in turn.frame.mentions if isinstance(m.value, EntityCandidates)]
            matches = [w for w in turn.state.watches if all(_has_endpoint(w.trip, codes) for codes in named)]
            _stop_watch(turn, matches[0]) if len(matches) == 1 else _list_watches(turn, "watches.which")
        else:
            turn.update_state(is_watch_requested=True)

    def finish_turn(self, turn: Turn) -> Steps:
        if turn.state.is_watch_requested and turn.state.results is not None and not turn.state.closed_slots:
            yield from _start_watch(turn, turn.state.results)
        if turn.state.is_watch_requested and turn.has_act([Act.WATCH]):
            turn.add_act("watches.pending")


def _set_watches(turn: Turn, watches: Sequence[Watch]) -> None:
    next_check = turn.state.next_watch_check or turn.context.now + CHECK_INTERVAL
    turn.update_state(watches=tuple(watches), next_watch_check=next_check if watches else None)


def _start_watch(turn: Turn, results: Results) -> Steps:
    trip = replace(turn.state.trip, sort=None)
    # With a budget, the price to beat may lie above it.
    offer = yield from _find_cheapest_offer(replace(trip, budget=None), Purpose.ASKED)
    if offer is None:
        return
    turn.update_state(is_watch_requested=False)
    others = [watch for watch in turn.state.watches if watch.trip != trip]
    if len(others) >= MAX_WATCH_COUNT:
        turn.add_act("watches.too_many", count=MAX_WATCH_COUNT)
        return
    watch_id = f"{zlib.crc32(repr((trip, turn.context.now)).encode()):08x}"
    _set_watches(turn, [*others, Watch(watch_id, trip, offer.total, offer.currency, offer.source)])
    turn.add_act(
        "watches.started",
        trip=TripSummary(trip),
        amount=offer.total,
        currency=offer.currency,
        source=name_source(offer),
    )
    if results.coverage.is_sampled:
        turn.add_act("watches.sampled")
    turn.end_message([create_button("stop_watching", CallbackData(STOP, watch_id))])


def _list_watches(turn: Turn, title: str) -> None:
    places, rows = load_gazetteer().places, []
    turn.add_act(title if turn.state.watches else "watches.none")
    for watch in turn.state.watches:
        trip, source = watch.trip, create_act(f"card.source.{watch.source}")
        assert trip.origin and trip.destination
        turn.add_act("watches.item", trip=TripSummary(trip), amount=watch.price, currency=watch.currency, source=source)
        endpoints = {"origin": places[trip.origin], "destination": places[trip.destination]}
        rows.append([create_button("unwatch", CallbackData(STOP, watch.id), **endpoints)])
    turn.end_message(*rows)
    turn.is_complete = True


def _stop_watch(turn: Turn, watch: Watch | None) -> None:
    if watch is None:
        _list_watches(turn, "watches.title")
        return
    _set_watches(turn, [other for other in turn.state.watches if other is not watch])
    turn.add_act("watches.stopped", trip=TripSummary(watch.trip))
    turn.is_complete = True


def _has_endpoint(trip: Trip, codes: Sequence[str]) -> bool:
    places = [code for code in codes if code in load_gazetteer().places]
    return not places or any(is_same_place(code, end) for code in places for end in (trip.origin, trip.destination))


def _find_cheapest_offer(trip: Trip, purpose: Purpose) -> Steps[Offer | None]:
    results: Results | SourceFailure = yield SearchOffers(trip, purpose)
    return results.offers[0] if isinstance(results, Results) and results.offers else None


def _check_watch(turn: Turn, watch: Watch) -> Steps[Watch]:
    offer = yield from _find_cheapest_offer(watch.trip, Purpose.WATCH)
    if offer is None:
        return watch
    updated = replace(watch, price=offer.total, currency=offer.currency, source=offer.source)
    if offer.source.is_real != watch.source.is_real:
        return updated  # A demo price and a real one cannot be compared, so the watch starts afresh.
    price = turn.context.rates.convert_amount(offer.total, offer.currency, watch.currency)
    if price is None or price >= watch.price:
        return watch
    turn.add_act("watches.dropped", trip=TripSummary(watch.trip), amount=watch.price, currency=watch.currency)
    turn.add_text(OfferCard(offer, (watch.trip.passengers or SINGLE_ADULT).size), OfferFootnote([offer]))
    turn.end_message(
        [
            create_button("open_watch", CallbackData(OPEN, watch.id)),
            create_button("stop_watching", CallbackData(STOP, watch.id)),
        ]
    )
    return updated
