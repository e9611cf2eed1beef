"""The `passengers` of an order."""

import re
from datetime import date
from itertools import repeat

from flights.details import SEATED_AGE, Gender, Passport, compute_fare_age
from flights.duffel import wire
from flights.source import DetailsRefused, Travellers
from nlu_engine.values import ADULT_AGE

PATRONYMIC_ENDING = re.compile(r"(?:V[IY]CH|[EIO]VNA)\b")


def build_passengers(offer: wire.Offer, travellers: Travellers) -> list[dict[str, object]]:
    """Assign each traveller the offer's passenger id of the same age, and each infant to an adult's lap."""
    details, day = travellers.details, offer.slices[-1].segments[0].departing_at.date()
    ages_and_ids = sorted(
        (min(ADULT_AGE if each.age is None else each.age, ADULT_AGE), each.id) for each in offer.passengers
    )
    surnames = travellers.surnames or map(_infer_surname, travellers.names)
    # Passports are sent only to an airline that requires them.
    passports = details.passports if offer.passenger_identity_documents_required else repeat(None)
    people = list(zip(travellers.names, surnames, details.births, details.genders, passports, strict=False))
    people.sort(key=lambda person: compute_fare_age(person[2], day))
    if [age for age, _ in ages_and_ids] != [compute_fare_age(person[2], day) for person in people]:
        raise DetailsRefused(is_phone=False)
    infant_ids = [passenger_id for age, passenger_id in ages_and_ids if age < SEATED_AGE]
    contacts = {"email": details.email, "phone_number": travellers.phone}
    passengers = []
    for (age, passenger_id), person in zip(ages_and_ids, people, strict=True):
        infant = {"infant_passenger_id": infant_ids.pop()} if infant_ids and age == ADULT_AGE else {}
        passengers.append({"id": passenger_id, **_build_identity(*person, age), **contacts, **infant})
    return passengers


def _infer_surname(name: str) -> str:
    """Return the last word of an unlabelled `name`. With a patronymic the word order is unknown, so it is refused."""
    words = name.split()
    if len(words) > 2 and PATRONYMIC_ENDING.search(name):
        raise DetailsRefused(is_phone=False)
    return words[-1]


def _build_identity(
    name: str, surname: str, birth_date: date, gender: Gender, passport: Passport | None, age: int
) -> dict[str, object]:
    return {
        "title": "mr" if gender is Gender.MALE else "ms" if age == ADULT_AGE else "miss",
        "gender": gender,
        "given_name": name.removesuffix(surname).strip(),
        "family_name": surname,
        "born_on": birth_date,
        **({"identity_documents": [_build_document(passport)]} if passport else {}),
    }


def _build_document(passport: Passport) -> dict[str, object]:
    return {
        "type": "passport",
        "unique_identifier": passport.number,
        "expires_on": passport.expires,
        "issuing_country_code": passport.citizenship,
    }
