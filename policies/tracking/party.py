"""Merging what a message says of the travellers with the party so far."""

from msgspec.structs import replace

from nlu_engine.frame import People
from nlu_engine.values import ADULT_AGE
from policies.state.trip import Party

MAX_PARTY_SIZE = 9  # Airlines sell larger groups by hand.


def merge_party(party: Party | None, said: People) -> Party | None:
    """The speaker flies unless the adults are counted. None when the message leaves the count open."""
    known = party or Party(adults=1)
    if said.all_adults:
        size = said.total or said.adults or (said.companions and said.companions + 1) or (party and party.size)
        return Party(adults=size) if size else None
    ages = tuple(age for age in said.ages if age < ADULT_AGE)
    adult_age_count = len(said.ages) - len(ages)

    if said.total == said.children == 1 and not ages:
        return Party(adults=1)  # In «відправляю сина, летить сам» the son is the one traveller.
    if said.children is not None or said.infants is not None:
        infants = said.infants or 0
        children = (said.children or 0) + infants
        ages += (0,) * max(0, infants - sum(age < 2 for age in ages))
        children = max(children, len(ages)) - min(adult_age_count, children)
    elif said.uncounted and not ages and said.total is None:
        return None
    elif said.added_children:
        children, ages = known.children + said.added_children, known.ages + ages
    elif said.total is not None and said.total <= known.children:
        children = 0
    elif said.total is not None or said.adults is not None or said.companions is not None:
        children, ages, adult_age_count = max(known.children, len(ages)), ages or known.ages, 0
    else:
        # Ages alone answer the question about them, perhaps one child at a time.
        if len(known.ages) + len(said.ages) <= known.children:
            ages = known.ages + ages
        adult_age_count = min(adult_age_count, known.children)
        children = max(known.children - adult_age_count, len(ages))

    if said.total is not None and said.total > children:
        adults = said.total - children
    elif said.adults is not None:
        adults = said.adults + (said.companions or 0) + adult_age_count
    elif said.companions is not None:
        adults = 1 + said.companions + adult_age_count
    else:
        adults = (known.adults if said.total is None else said.total) + adult_age_count
    # In «сестра теж летить, тож нас троє» the total already counts her.
    return Party(adults + (said.added_adults if said.total is None else 0), children, ages[:children])


def remove_from_party(party: Party | None, leaving: People) -> Party | None:
    """The party after «без дитини» or «чоловік не летить»."""
    if party is None:
        return None
    if leaving.total is not None and leaving.total < party.adults:  # «один відпав»
        return replace(party, adults=party.adults - leaving.total)
    children = 0 if leaving.uncounted else max(0, party.children + leaving.added_children)
    # With fewer children, whose ages remain is unknown.
    ages = party.ages if children == party.children else ()
    return Party(max(1, party.adults + leaving.added_adults), children, ages)
