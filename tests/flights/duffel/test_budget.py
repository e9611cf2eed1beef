from contextlib import suppress

from flights.duffel.budget import WINDOW_SECONDS, SearchBudget
from flights.offers import Purpose
from flights.source import SourceBusy


def exhaust_share(budget, user_id, timestamp=0):
    search_count = 0
    with suppress(SourceBusy):
        while True:
            budget.spend_search(user_id, Purpose.ASKED, timestamp)
            search_count += 1
    return search_count


def test_ten_heavy_users_leave_a_whole_query_for_the_next_one():
    budget = SearchBudget(600)
    search_counts = [exhaust_share(budget, f"user {index}") for index in range(11)]
    assert search_counts[0] == 120
    assert min(search_counts) >= 8


def test_a_share_is_restored_after_an_hour():
    budget = SearchBudget(100)
    timestamps = (0, WINDOW_SECONDS - 1, WINDOW_SECONDS)
    assert [exhaust_share(budget, "user", timestamp) for timestamp in timestamps] == [20, 0, 20]
