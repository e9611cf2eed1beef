from tiny_model import torch
from torchcrf import CRF

from nlu_engine.viterbi import Viterbi
from training.nlu.crf import Crf


def random_crf():
    torch.manual_seed(0)
    crf = Crf(5)
    for scores in crf.parameters():
        torch.nn.init.normal_(scores)
    return crf


def test_likelihood_and_gradient_equal_the_librarys():
    ours, theirs = random_crf(), CRF(5, batch_first=True)
    theirs.load_state_dict(ours.state_dict())
    emissions, tags = 30 * torch.randn(4, 6, 5), torch.randint(5, (4, 6))
    mask = torch.arange(6) < torch.tensor([[6], [1], [3], [5]])
    likelihoods = [crf(emissions, tags, mask) for crf in (ours, theirs)]
    sum(likelihoods).backward()
    torch.testing.assert_close(*likelihoods)
    torch.testing.assert_close(ours.transitions.grad, theirs.transitions.grad, atol=1e-4, rtol=1e-4)


def test_serving_decodes_as_the_library_does_when_every_move_is_legal():
    crf = random_crf()
    emissions = torch.randn(20, 6, 5)
    emissions[..., [2, 4]] = -100  # No I- tags.
    viterbi = Viterbi(crf.build_transition_table())
    assert [viterbi.decode_paths(row.numpy())[0].tags for row in emissions] == crf.decode(
        emissions, torch.ones(20, 6, dtype=bool)
    )
