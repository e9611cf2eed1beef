import numpy as np
import pytest

from policies.actions import Action
from policies.selection.features import ACTION_COLUMNS, COLUMN_COUNT, FEATURE_COUNT
from policies.selection.network import Network
from policies.selection.weight_update import Condition, Unit, WeightUpdate

DATE, SEARCH = Action.REQUEST_DATE, Action.SEARCH
CONJUNCTION = Unit((Condition(0, 0.5, is_above=True), Condition(3, 0.2, is_above=False)), (DATE,), -7.0)


def create_network(hidden):
    rng = np.random.default_rng(0)
    shapes = zip((FEATURE_COUNT, *hidden), (*hidden, COLUMN_COUNT), strict=True)
    return Network([rng.normal(0, 0.3, (rows + 1, columns)).astype(np.float32) for rows, columns in shapes])


@pytest.mark.parametrize("hidden", [(8, 4), (8, 6, 4)])
@pytest.mark.parametrize(("first", "fourth", "expected_shift"), [(1, 0, -14), (0.4, 0, 0), (1, 0.3, 0), (0, 1, 0)])
def test_merged_updates_shift_only_their_own_actions_and_states(hidden, first, fourth, expected_shift):
    network = create_network(hidden)
    earlier = WeightUpdate((CONJUNCTION,), {SEARCH: (0, 0, 0, 0, 1.0)})
    later = WeightUpdate((CONJUNCTION, Unit((), (SEARCH,), 2.0)), {SEARCH: (0, 0, 0, 0, 0.5)})
    updated = earlier.merge_update(later).apply_to_network(network)
    features = [first, 1, 1, fourth] + [0.5] * (FEATURE_COUNT - 4)
    expected = np.array(network.compute_q_values(features))
    expected[[ACTION_COLUMNS[DATE], ACTION_COLUMNS[SEARCH]]] += expected_shift, 3.5
    assert updated.compute_q_values(features) == pytest.approx(expected, abs=1e-4)
    assert updated.hidden[-1] == hidden[-1] + 2


@pytest.mark.parametrize(
    "update",
    [WeightUpdate((Unit((Condition(FEATURE_COUNT, 0, True),), (DATE,), 1),)), WeightUpdate((), {DATE: (1.0, 2.0)})],
)
def test_an_update_of_another_shape_is_refused(update):
    with pytest.raises(ValueError):
        update.apply_to_network(create_network((8, 4)))
