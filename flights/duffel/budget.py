"""The hourly search budget, and each user's share of it."""

from collections import deque

from flights.offers import Purpose
from flights.source import SourceBusy

WINDOW_SECONDS = 3600
USER_SHARE = 0.25  # Of the unspent budget.
MIN_USER_SEARCH_COUNT = 8  # One flexible query.


class SearchBudget:
    """A sliding window. A user's limit shrinks with the unspent budget, so heavy users leave some for the next one."""

    def __init__(self, searches_per_hour: int) -> None:
        self._limit = searches_per_hour
        self._searches: deque[tuple[float, str | None]] = deque()

    def spend_search(self, user_id: str | None, purpose: Purpose, timestamp: float) -> None:
        """Count one search, or raise `SourceBusy`. A `user_id` of None has no limit of its own."""
        while self._searches and self._searches[0][0] <= timestamp - WINDOW_SECONDS:
            self._searches.popleft()
        # Half of the budget is reserved for explicit requests.
        if len(self._searches) >= (self._limit if purpose is Purpose.ASKED else self._limit // 2):
            raise SourceBusy("this hour's budget of Duffel searches is spent")
        unspent_count = self._limit - len(self._searches)
        user_limit = max(USER_SHARE * unspent_count, min(MIN_USER_SEARCH_COUNT, self._limit // 2))
        if user_id and sum(other_id == user_id for _, other_id in self._searches) >= user_limit:
            raise SourceBusy("this user's share of the hour's Duffel searches is spent")
        self._searches.append((timestamp, user_id))
