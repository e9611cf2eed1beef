"""Validating and applying the passport data of one message."""

from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from flights.details import Passport
from flights.offers import Offer
from nlu_engine.frame import Mention, Slot
from nlu_engine.resolvers.travel_documents import UKRAINIAN_NUMBER
from policies.state.validation import ValidationCode, ValidationIssue

MAX_VALIDITY_YEARS = 15
PASSPORT_SLOTS = (Slot.PASSPORT, Slot.PASSPORT_EXPIRY, Slot.CITIZENSHIP)
INVALID_VALUE_CODES = {
    Slot.PASSPORT: ValidationCode.BAD_PASSPORT,
    Slot.PASSPORT_EXPIRY: ValidationCode.BAD_PASSPORT_EXPIRY,
    Slot.CITIZENSHIP: ValidationCode.BAD_CITIZENSHIP,
}

type Passports = tuple[Passport, ...]


def get_missing_passport_slot(passports: Passports, index: int) -> Slot | None:
    passport = passports[index] if index < len(passports) else Passport()
    values = (passport.number, passport.expires, passport.citizenship)
    return next((slot for slot, value in zip(PASSPORT_SLOTS, values, strict=True) if value is None), None)


def keep_valid_passports(passports: Passports, offer: Offer) -> Passports:
    """A passport that expires before the last arrival has to be replaced, so only its citizenship stays."""
    return tuple(
        Passport(citizenship=each.citizenship) if each.expires and _is_expired(each.expires, offer) else each
        for each in passports
    )


def update_passport(
    passports: Passports, index: int, mentions: Sequence[Mention], offer: Offer, today: date
) -> tuple[Passports, list[ValidationIssue]]:
    """Apply `mentions` to the passport at `index`, which may be one past the end of `passports`."""
    passport, codes = passports[index] if index < len(passports) else Passport(), []
    other_numbers = [each.number for position, each in enumerate(passports) if position != index]
    for mention in mentions:
        match mention.slot, mention.value:
            case Slot.PASSPORT, str(number) if number in other_numbers:
                codes.append(ValidationCode.DUPLICATE_PASSPORT)
            case Slot.PASSPORT, str(number):
                passport = replace(passport, number=number)
            case Slot.PASSPORT_EXPIRY, date() as expires if _is_expired(expires, offer):
                codes.append(ValidationCode.EXPIRED_PASSPORT)
                passport = replace(passport, expires=None)
            case Slot.PASSPORT_EXPIRY, date() as expires if expires.year <= today.year + MAX_VALIDITY_YEARS:
                passport = replace(passport, expires=expires)
            case Slot.CITIZENSHIP, str(country):
                passport = replace(passport, citizenship=country)
            case _:
                codes.append(INVALID_VALUE_CODES[mention.slot])
    if passport.citizenship == "UA" and passport.number and not UKRAINIAN_NUMBER.fullmatch(passport.number):
        codes.append(ValidationCode.BAD_UKRAINIAN_PASSPORT)
        passport = replace(passport, number=None)
    if passport != Passport() or index < len(passports):
        passports = (*passports[:index], passport, *passports[index + 1 :])
    return passports, [ValidationIssue(code) for code in codes]


def _is_expired(expires: date, offer: Offer) -> bool:
    return expires < offer.legs[-1].arrives.date()
