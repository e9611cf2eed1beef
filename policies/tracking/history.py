"""The bounded history of trips and selections, which undo restores from."""

from collections.abc import Collection

from msgspec.structs import replace

from nlu_engine.frame import Slot
from policies.state.dialogue import DialogueState, FormSnapshot, HistoryEntry
from policies.state.offers import describe_exactly
from policies.state.trip import ALTERNATIVE_FIELDS, ENDPOINT_SLOTS, REQUIRED_SLOTS, Trip

MAX_HISTORY_LENGTH = 8
RETURN_FIELDS = ("return_date", "stay", "round_trip")


def create_entry(state: DialogueState) -> HistoryEntry:
    return HistoryEntry(state.trip, describe_exactly(state.selected_offer) if state.selected_offer else None)


def append_entry(history: tuple[HistoryEntry, ...], entry: HistoryEntry) -> tuple[HistoryEntry, ...]:
    """When `history` is full, keep its first complete trip for «як було спочатку»."""
    if entry.trip == Trip() or entry in history[-1:]:
        return history
    if len(history) >= MAX_HISTORY_LENGTH:
        dropped_index = int(_is_complete(history[0].trip))
        history = history[:dropped_index] + history[dropped_index + 1 :]
    return (*history, entry)


def record_form_change(before: DialogueState, state: DialogueState) -> DialogueState:
    """Keep the names and the phone that a message replaced, until the trip or the selection changes."""
    if create_entry(state) != create_entry(before):
        return replace(state, previous_form=None)
    is_replaced = state.names[: len(before.names)] != before.names or before.phone not in (None, state.phone)
    return replace(state, previous_form=FormSnapshot(before.passengers, before.phone)) if is_replaced else state


def find_earlier_entry(
    state: DialogueState, slots: Collection[Slot], is_first: bool
) -> tuple[HistoryEntry, tuple[HistoryEntry, ...]] | None:
    """Return the entry to restore and the history afterwards. `slots` limits the change to the fields named."""
    current, history = create_entry(state), state.history
    if Slot.PLACE in slots or not set(slots).isdisjoint(ENDPOINT_SLOTS):
        slots = {*slots, *ENDPOINT_SLOTS}  # «попереднє місто» means whichever endpoint changed.
    trip_slots = [slot for slot in slots if slot in Trip.__struct_fields__]
    restored = [_restore_slots(entry, current, trip_slots) for entry in history]
    indexes = [index for index, entry in enumerate(history) if _is_complete(entry.trip)]
    if Slot.OFFER in slots:
        indexes = [index for index in indexes if history[index].selection] or indexes
    if is_first and indexes and restored[indexes[0]].trip == current.trip:
        indexes = [index for index in indexes if history[index].selection]
    changing = [index for index in indexes if restored[index] != current]
    if not changing:
        changing = [index for index, entry in enumerate(restored) if entry.trip != current.trip]
    if changing and is_first:
        return restored[changing[0]], append_entry(history, current)
    if changing:
        # Further undos go further back. With nothing before it, the next one reverses this one.
        earlier = history[: changing[-1]]
        return restored[changing[-1]], earlier if any(_is_complete(e.trip) for e in earlier) else (*earlier, current)
    # Only blanks have been filled, so the last of them is cleared.
    return (history[-1], history[:-1]) if history and not (slots or is_first) else None


def _restore_slots(entry: HistoryEntry, current: HistoryEntry, slots: Collection[Slot]) -> HistoryEntry:
    """A required value that `entry` lacks keeps its current value."""
    if not slots:
        kept = {slot.value: current.trip[slot] for slot in REQUIRED_SLOTS if entry.trip[slot] is None}
        return replace(entry, trip=replace(entry.trip, **kept))
    changed = [slot for slot in slots if _get_values(entry.trip, slot) != _get_values(current.trip, slot)]
    changed = [slot for slot in changed if entry.trip[slot] is not None or slot not in REQUIRED_SLOTS]
    fields: list[str] = [*changed, *(ALTERNATIVE_FIELDS[slot] for slot in changed if slot in ALTERNATIVE_FIELDS)]
    if Slot.RETURN_DATE in changed or (Slot.DATE in changed and entry.trip.return_date):
        fields += RETURN_FIELDS
    trip = replace(current.trip, **{name: getattr(entry.trip, name) for name in fields})
    return current if trip == current.trip else HistoryEntry(trip, entry.selection)


def _get_values(trip: Trip, slot: Slot) -> object:
    return trip[slot], getattr(trip, ALTERNATIVE_FIELDS[slot]) if slot in ALTERNATIVE_FIELDS else ()


def _is_complete(trip: Trip) -> bool:
    return bool(trip.origin and trip.destination and trip.date) and not trip.lacks_return
