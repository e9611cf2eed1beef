"""Filling the form from an earlier booking."""

from collections.abc import Sequence

from msgspec.structs import replace

from flights.details import Details
from flights.source import Travellers
from nlu_engine.frame import Mention, PassengerName, People, Slot
from nlu_engine.prediction import Polarity, Scope
from policies.state.dialogue import DialogueState
from policies.tracking.passengers import Passengers, find_similar_passengers, identify_passengers


def split_names(names: Sequence[str], surnames: Sequence[str] = ()) -> Passengers:
    """Version 1 stored whole names only, and took the last word for the surname."""
    surnames = surnames or [name.rpartition(" ")[2] for name in names]
    return tuple(
        PassengerName(name.removesuffix(surname).strip(), surname)
        for name, surname in zip(names, surnames, strict=True)
    )


def load_travellers(
    state: DialogueState, travellers: Travellers, passengers: Passengers | None = None
) -> DialogueState:
    """Take `passengers`, by default all of `travellers`, as far as the party goes."""
    known = split_names(travellers.names, travellers.surnames)
    party_size = state.trip.passengers.size if state.trip.passengers else None
    passengers = (known if passengers is None else passengers)[:party_size]
    details = travellers.details if passengers == known else Details(email=travellers.details.email)
    return replace(state, passengers=passengers, phone=travellers.phone, details=details, repeat_count=0)


def reuse_travellers(
    state: DialogueState, travellers: Travellers, mentions: Sequence[Mention]
) -> tuple[DialogueState, tuple[Mention, ...]]:
    """Return the mentions left for the tracker too. «номер той самий» takes the phone, «тільки Олена» her name."""
    known = split_names(travellers.names, travellers.surnames)
    named_slots = {mention.slot for mention in mentions if mention.polarity is Polarity.CLEARED}
    references = [mention for mention in mentions if _refers_to_passenger(mention, known)]
    remaining = tuple(m for m in mentions if m not in references and m.polarity is not Polarity.CLEARED)
    party = state.trip.passengers
    has_all_names = party is not None and len(state.names) + sum(m.slot is Slot.NAME for m in remaining) >= party.size
    if has_all_names or (named_slots == {Slot.PHONE} and not references):
        return replace(state, phone=travellers.phone, repeat_count=0), remaining

    excluded = identify_passengers(known, [m for m in references if m.polarity is Polarity.NEGATED])
    included = [index for m in references for index in identify_passengers(known, [replace(m, scope=Scope.BOOKING)])]
    indexes = [index for index in included if index not in excluded] or [
        i for i in range(len(known)) if i not in excluded
    ]
    passengers = tuple(
        dict.fromkeys((*(each for each in state.passengers if each.is_complete), *(known[i] for i in indexes)))
    )
    if any(mention.slot is Slot.PASSENGERS for mention in remaining):
        # The tracker truncates the names once it knows the new party.
        loaded = load_travellers(replace(state, trip=replace(state.trip, passengers=None)), travellers, passengers)
        return replace(loaded, trip=state.trip), remaining
    if party is None and passengers:
        remaining = (*remaining, Mention(Slot.PASSENGERS, _recall_party(state, len(passengers))))
    return load_travellers(state, travellers, passengers), remaining


def _refers_to_passenger(mention: Mention, known: Passengers) -> bool:
    if isinstance(mention.value, PassengerName):
        return (
            mention.value in known if mention.value.is_complete else bool(find_similar_passengers(known, mention.value))
        )
    return mention.slot is Slot.PASSENGER


def _recall_party(state: DialogueState, size: int) -> People:
    """A booked party of this `size` has the children's ages."""
    parties = (each.trip.passengers for each in reversed(state.bookings.values()) if each.trip)
    party = next((party for party in parties if party and party.size == size), None)
    return (
        People(adults=party.adults, children=party.children, ages=party.ages)
        if party
        else People(adults=size, children=0)
    )
