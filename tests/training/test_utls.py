import numpy as np
import torch

import inkgrep
from inkgrep.training.utls import BACKGROUND, DIFFERENT, SIMILAR, Branch, choose_pairs, learn_layout
from tests.lines.test_lines import assert_same_lines
from tests.samples import LETTER, assert_on, true_boxes


def test_utls_pairs_follow_the_paper():
    rng = np.random.default_rng(0)
    amounts = np.sort(np.concatenate([np.zeros(300), rng.uniform(0.02, 0.5, 700)]))
    pairs, is_similar = choose_pairs(rng, amounts, 400)
    low, high = np.sort(amounts[pairs], axis=1).T
    assert is_similar.sum() == 200
    assert (low / high > SIMILAR)[is_similar].all() and (low / high < DIFFERENT)[~is_similar].all()
    assert 100 <= (low < BACKGROUND).sum() < 115


def test_dense_features_are_those_of_each_patch():
    branch, dense, page = Branch(), Branch(dense=True), torch.rand(1, 1, 30, 40)
    dense.load_state_dict(branch.state_dict())
    assert torch.allclose(dense(page)[0, :, 5, 9], branch(page[..., 5:21, 9:25]).ravel(), atol=1e-5)


def test_utls_finds_lines_with_no_labels(index_of):
    layout = learn_layout([LETTER])
    assert_same_lines(inkgrep.find_lines(LETTER, layout=layout).lines, LETTER)
    assert_on(index_of(LETTER, layout=layout).search("harbour", min_score=0.5), true_boxes("harbour"))
