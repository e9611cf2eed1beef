"""Sampling a day's options so that every trait that a later filter may select stays represented."""

from collections.abc import Hashable
from typing import Protocol

from flights.demo.products import DIRECT


class _Option(Protocol):
    @property
    def traits(self) -> frozenset[Hashable]: ...


class DiversitySampler:
    """Tracks the traits of earlier days, so that a long date range covers every airline and time of day."""

    def __init__(self, per_day: int) -> None:
        self._compute_daily_frequency = per_day
        self._seen: set[Hashable] = set()

    def sample_options[Option: _Option](self, options: list[Option]) -> list[Option]:
        """`options` is sorted by price. Take the cheapest, the cheapest direct, unseen traits, then more by price."""
        if len(options) <= self._compute_daily_frequency:
            return options
        kept = {options[0], next((option for option in options if DIRECT in option.traits), options[0])}
        seen = self._seen
        seen.update(*(option.traits for option in kept))
        for option in options:
            if len(kept) >= self._compute_daily_frequency:
                break
            if not option.traits <= seen:
                kept.add(option)
                seen |= option.traits
        else:
            seen.clear()
            kept.update(
                [option for option in options if option not in kept][: self._compute_daily_frequency - len(kept)]
            )
        return [option for option in options if option in kept]
