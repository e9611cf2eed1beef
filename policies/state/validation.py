"""Why part of a message was not applied. The reply names each issue."""

from enum import StrEnum

from msgspec import Struct, field


class ValidationCode(StrEnum):
    NOT_UNDERSTOOD = "not_understood"
    UNKNOWN_PLACE = "unknown_place"
    UNKNOWN_AIRLINE = "unknown_airline"
    UNCLEAR_VALUE = "unclear_value"
    UNSUPPORTED_CONDITION = "unsupported_condition"
    SAME_PLACE = "same_place"
    IMPOSSIBLE_DATE = "impossible_date"
    PAST_DATE = "past_date"
    DATE_PASSED = "date_passed"
    RETURN_TOO_EARLY = "return_too_early"
    PARTY_SIZE = "party_size"
    WHICH_OFFER = "which_offer"
    NO_SUCH_OFFER = "no_such_offer"
    NO_MORE_OFFERS = "no_more_offers"
    NOTHING_TO_UNDO = "nothing_to_undo"
    VALUE_NEEDED = "value_needed"
    NEEDS_PAYMENT = "needs_payment"
    NEEDS_DOCUMENTS = "needs_documents"
    BAD_PHONE = "bad_phone"
    BAD_BIRTH = "bad_birth"
    OTHER_AGE = "other_age"
    CHILD_EXPECTED = "child_expected"
    BAD_PASSPORT = "bad_passport"
    BAD_UKRAINIAN_PASSPORT = "bad_ukrainian_passport"
    DUPLICATE_PASSPORT = "duplicate_passport"
    BAD_PASSPORT_EXPIRY = "bad_passport_expiry"
    EXPIRED_PASSPORT = "expired_passport"
    BAD_CITIZENSHIP = "bad_citizenship"


# The message was understood, so these do not count toward offering a manager.
UNDERSTOOD_CODES = frozenset(
    {ValidationCode.NEEDS_PAYMENT, ValidationCode.NEEDS_DOCUMENTS, ValidationCode.UNSUPPORTED_CONDITION}
)


class ValidationIssue(Struct, frozen=True):
    code: ValidationCode = field(name="trouble")
    text: str = ""
