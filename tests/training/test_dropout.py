import pytest
from tiny_model import torch

from training.dropout import ByteDropout, use_byte_dropout


@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_features_are_dropped_at_the_rate_in_every_column_and_the_mean_stays(rate):
    torch.manual_seed(0)
    thinned = ByteDropout(rate)(torch.ones(20_001, 8))
    assert (thinned == 0).float().mean(dim=0).tolist() == pytest.approx([rate] * 8, abs=0.015)
    assert thinned.mean().item() == pytest.approx(1, abs=0.01)


def test_a_model_drops_features_only_while_it_trains():
    model, features = torch.nn.Sequential(torch.nn.Sequential(torch.nn.Dropout(0.5))).eval(), torch.ones(99)
    use_byte_dropout(model)
    assert isinstance(model[0][0], ByteDropout)
    assert torch.equal(model(features), features)
    assert not torch.equal(model.train()(features), features)
