import pytest

from policies.actions import REQUESTS, Action
from policies.selection.exploration import ValueUncertainty, compute_exploration_probabilities

ORIGIN, DESTINATION, DATE, PASSENGERS = REQUESTS
TIED_REQUESTS = dict.fromkeys(REQUESTS, 10.0)


def compute_probabilities(values, rate=0.05, **uncertainty):
    """The first of `values` is the greedy action."""
    return compute_exploration_probabilities(values, next(iter(values)), rate, ValueUncertainty(**uncertainty))


@pytest.mark.parametrize("rate", [0, 0.01, 0.05, 0.3])
def test_a_tie_is_explored_at_the_rate(rate):
    assert sum(compute_probabilities(TIED_REQUESTS, rate).values()) == pytest.approx(rate)


@pytest.mark.parametrize(
    ("values", "expected_at_default"),
    [
        (TIED_REQUESTS, {DATE}),
        ({Action.CONFIRM_TRIP: 10, Action.SEARCH: 10}, {Action.SEARCH}),
        ({Action.SEARCH: 10, Action.CONFIRM_TRIP: 10}, set()),
        ({Action.SHOW_OFFERS: 10, Action.NARROW: 10}, set()),
        ({Action.RELAX_DATE: 10, Action.RELAX_HOURS: 10}, set()),
    ],
)
def test_only_a_higher_rate_or_a_logged_loss_explores_what_changes_the_answers(values, expected_at_default):
    greedy_action, *alternatives = values
    assert compute_probabilities(values).keys() == expected_at_default
    assert compute_probabilities(values, 0.1).keys() == set(alternatives)
    assert compute_probabilities(values, underperforming=frozenset({greedy_action})).keys() == set(alternatives)


def test_a_wider_gap_or_a_smaller_standard_error_is_explored_less():
    def compute_skip_rate(gap, **standard_errors):
        values = {Action.CONFIRM_DATE: gap, Action.SEARCH: 0}
        return compute_probabilities(values, standard_errors=standard_errors).get(Action.SEARCH, 0)

    assert compute_skip_rate(0) > compute_skip_rate(2) > compute_skip_rate(2, search=1.5) > compute_skip_rate(4) == 0
