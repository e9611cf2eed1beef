import pytest
from tiny_model import torch

from training.fitting import prefetch_results


@pytest.fixture
def four_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(4)
    yield
    torch.set_num_threads(before)


@pytest.mark.parametrize("count", [0, 2, 30])
def test_work_done_alongside_comes_in_order_on_half_the_threads(count, four_threads):
    results = prefetch_results(lambda item: (item, torch.get_num_threads()), range(count))
    assert list(results) == [(item, 2) for item in range(count)]
    assert torch.get_num_threads() == 4


def test_an_error_alongside_reaches_the_caller(four_threads):
    with pytest.raises(ZeroDivisionError):
        list(prefetch_results(lambda item: 1 / item, [2, 1, 0]))
    assert torch.get_num_threads() == 4
