"""The passenger details that an airline order requires, and their validation against the query."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from enum import StrEnum

from msgspec import Struct

from nlu_engine.resolvers.travel_documents import mask_passport_number
from nlu_engine.values import ADULT_AGE

SEATED_AGE = 2  # A younger child flies on an adult's lap.


class Gender(StrEnum):
    FEMALE = "f"
    MALE = "m"


class PassengerField(StrEnum):
    """What an agency can require of each passenger, beside the name."""

    BIRTH_DATE = "birth_date"
    GENDER = "gender"
    PASSPORT = "passport"


class Passport(Struct, frozen=True, omit_defaults=True):
    """A field is None only while the form is being filled."""

    number: str | None = None
    expires: date | None = None
    citizenship: str | None = None  # ISO 3166-1 alpha-2.

    def __repr__(self) -> str:
        """Masked, because a log or a traceback may quote it."""
        return f"Passport({self.number and mask_passport_number(self.number)})"


class Details(Struct, frozen=True, omit_defaults=True):
    births: tuple[date, ...] = ()  # In the order of the names, as are the genders and the passports.
    genders: tuple[Gender, ...] = ()
    email: str | None = None
    passports: tuple[Passport, ...] = ()

    def truncate_passengers(self, count: int) -> Details:
        return Details(self.births[:count], self.genders[:count], self.email, self.passports[:count])


def compute_age(birth_date: date, day: date) -> int:
    return day.year - birth_date.year - ((day.month, day.day) < (birth_date.month, birth_date.day))


def compute_fare_age(birth_date: date, day: date) -> int:
    """Return the age on `day`, capped at `ADULT_AGE` because all adults pay the same fare."""
    return min(compute_age(birth_date, day), ADULT_AGE)


def check_birth_dates(births: Iterable[date], adults: int, child_ages: Iterable[int], day: date) -> bool:
    """Whether `births`, in any order, match `adults` and `child_ages` on `day`."""
    return Counter(compute_fare_age(birth_date, day) for birth_date in births) <= Counter(
        [ADULT_AGE] * adults + list(child_ages)
    )
