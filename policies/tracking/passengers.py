"""Adding, correcting and removing passenger names."""

from collections.abc import Sequence

from msgspec.structs import replace
from rapidfuzz.distance import JaroWinkler

from flights.details import Gender
from nlu_engine.frame import Mention, PassengerName, Slot
from nlu_engine.prediction import Polarity, Scope
from policies.tracking.party import MAX_PARTY_SIZE

MIN_SIMILARITY = 0.8  # Two spellings at least this similar are taken for one name.
NAME_FIELDS = ("given_name", "surname")

type Passengers = tuple[PassengerName, ...]


def get_names(mentions: Sequence[Mention], polarity: Polarity, scope: Scope = Scope.TRIP) -> list[PassengerName]:
    return [
        mention.value
        for mention in mentions
        if isinstance(mention.value, PassengerName) and (mention.polarity, mention.scope) == (polarity, scope)
    ]


def update_passengers(
    passengers: Passengers, mentions: Sequence[Mention], party_size: int, is_correction: bool
) -> Passengers:
    """Apply the names in `mentions`. The result is longer than `party_size` if one message names more people."""
    names, negated = get_names(mentions, Polarity.AFFIRMED), get_names(mentions, Polarity.NEGATED)
    targets = identify_passengers(passengers, mentions)
    if not names:
        return _remove_names(passengers, negated) if negated else passengers
    if len(names) >= max(party_size, 2) and all(name.is_complete for name in names):
        return tuple(names[:MAX_PARTY_SIZE])
    if not passengers and len(names) > 1:
        return tuple(names[:MAX_PARTY_SIZE])
    for name in names:
        is_full = len(passengers) >= party_size and all(passenger.is_complete for passenger in passengers)
        if (
            passengers
            and (is_correction or targets or is_full)
            and not _is_addition(passengers, name, party_size, targets)
        ):
            passengers = _correct_name(passengers, name, targets[:1] if len(names) > 1 else targets)
            targets = targets[1:]
        else:
            passengers = _add_name(passengers, name)
    return passengers[:MAX_PARTY_SIZE]


def identify_passengers(passengers: Passengers, mentions: Sequence[Mention]) -> list[int]:
    """Return the indexes that `mentions` point at: by position, by relation, or by the name to be replaced."""
    indexes = []
    for mention in mentions if passengers else ():
        match mention.value:
            case int(position) if mention.slot is Slot.PASSENGER and 0 < abs(position) <= len(passengers):
                indexes.append(position - 1 if position > 0 else len(passengers) + position)
            case str(gender) if mention.slot is Slot.PASSENGER:
                matching = [index for index, passenger in enumerate(passengers) if _guess_gender(passenger) == gender]
                indexes += matching[-1:]
            case PassengerName() as name if mention.scope is Scope.BOOKING or mention.polarity is Polarity.NEGATED:
                similar = find_similar_passengers(passengers, name)
                indexes = [index for index in indexes if index in similar] or [*indexes, *similar]
    return list(dict.fromkeys(indexes))


def find_similar_passengers(passengers: Passengers, name: PassengerName) -> list[int]:
    """Return the indexes with the highest similarity to `name`, if it reaches `MIN_SIMILARITY`."""
    scores = [_compare_names(passenger, name) for passenger in passengers]
    return [index for index, score in enumerate(scores) if score == max(scores) and score >= MIN_SIMILARITY]


def count_unchanged_passengers(before: Passengers, after: Passengers) -> int:
    """Count the leading positions that still have the same person. A respelled name is the same person's."""
    for index, (old, new) in enumerate(zip(before, after, strict=False)):
        if old.is_complete and new.is_complete and _compare_names(old, new) < MIN_SIMILARITY:
            return index
    return min(len(before), len(after))


def _compare_names(passenger: PassengerName, name: PassengerName) -> float:
    if not name.is_complete:
        return max(JaroWinkler.similarity(getattr(passenger, field), name.full_name) for field in NAME_FIELDS)
    # Relatives share a surname, so the given name decides between them.
    given_name, surname = (JaroWinkler.similarity(getattr(passenger, f), getattr(name, f)) for f in NAME_FIELDS)
    is_swapped = (passenger.surname, passenger.given_name) == (name.given_name, name.surname)
    return 1.0 if is_swapped else 0.8 * given_name + 0.2 * surname


def _is_addition(passengers: Passengers, name: PassengerName, party_size: int, targets: Sequence[int]) -> bool:
    """Whether `name` completes the form although the message also corrects it."""
    is_new = name.is_complete and not targets and not find_similar_passengers(passengers, name)
    return is_new and len(passengers) < party_size and not any(each.surname == name.surname for each in passengers)


def _add_name(passengers: Passengers, name: PassengerName) -> Passengers:
    for index, passenger in enumerate(passengers):
        if passenger.is_complete:
            continue
        if not name.is_complete:
            # One word is the missing part, unless it has the role of the part that is known and others are to come.
            missing_field = "surname" if passenger.given_name else "given_name"
            if name.given_name and passenger.given_name and index < len(passengers) - 1:
                continue
            name = replace(passenger, **{missing_field: name.full_name}) if name != passenger else name
        return (*passengers[:index], name, *passengers[index + 1 :])
    return passengers if name in passengers else (*passengers, name)


def _correct_name(passengers: Passengers, name: PassengerName, targets: Sequence[int]) -> Passengers:
    indexes = targets or find_similar_passengers(passengers, name) or [len(passengers) - 1]
    if name.is_complete or name.given_name:
        indexes = indexes[-1:]  # Only a surname can be several people's.
    return tuple(_merge_name(each, name) if index in indexes else each for index, each in enumerate(passengers))


def _merge_name(passenger: PassengerName, name: PassengerName) -> PassengerName:
    """A lone word replaces the part that it resembles, or else the part that it was tagged as."""
    if name.is_complete:
        return name
    scores = {field: JaroWinkler.similarity(getattr(passenger, field), name.full_name) for field in NAME_FIELDS}
    field = max(scores, key=scores.__getitem__)
    if scores[field] < MIN_SIMILARITY:
        field = "given_name" if name.given_name else "surname"
    return replace(passenger, **{field: name.full_name})


def _remove_names(passengers: Passengers, negated: Sequence[PassengerName]) -> Passengers:
    """A negated surname is asked for again. Any other negated name leaves the list."""
    for name in negated:
        indexes = find_similar_passengers(passengers, name)
        if name.given_name:
            passengers = tuple(each for index, each in enumerate(passengers) if index not in indexes[-1:])
        else:
            passengers = tuple(replace(each, surname="") if i in indexes else each for i, each in enumerate(passengers))
    return passengers


def _guess_gender(passenger: PassengerName) -> Gender:
    """Only for telling recorded passengers apart. It is never sent to an airline."""
    return Gender.FEMALE if passenger.given_name.endswith("A") else Gender.MALE
