import numpy as np
import pytest

from inkgrep.search.proximity import near_each_other
from inkgrep.search.query.parser import parse
from inkgrep.search.searcher import Searcher


def test_a_pair_is_one_hit_at_its_first_term(index):
    (hit,), (reverse,) = index.search("london NEAR 1872"), index.search("1872 NEAR london")
    assert (hit.text, reverse.text) == ("London", "1872") and hit.score == pytest.approx(reverse.score)
    assert (hit.partners, reverse.partners) == ((reverse.box,), (hit.box,))


def test_the_next_row_is_not_near(index):
    assert not index.search("meyer NEAR smith") and not index.search("london NEAR 1855")


def test_every_term_must_be_in_the_row(index):
    (hit,) = index.search("smith NEAR baker NEAR 1851")
    assert len(hit.partners) == 2 and not index.search("smith NEAR baker NEAR 1872")


def test_a_pair_of_one_term_is_found_once(index):
    assert len(index.search("(cargo OR orders) NEAR (cargo OR orders)")) == 1


def test_the_crop_of_a_pair_in_running_text_shows_both_words(index):
    (hit,) = index.search("cargo NEAR orders")
    (_, top, _, height), (_, y, _, own) = hit.context_boxes[0], hit.partners[0]
    assert top <= hit.box[1] and y + own <= top + height


@pytest.mark.parametrize("limit", [1, 3, 10])
def test_a_limit_keeps_the_best_and_one_more(limit, index):
    snapshot = index.snapshot()
    searcher = Searcher(snapshot.shard, snapshot.annotations, select=None)
    found = [searcher.run(parse(query), 0.05, None) for query in ("*e*", "*r*")]
    every, best = (-np.sort(-near_each_other(snapshot.texts, found, 0.1, n)["score"]) for n in (None, limit))
    assert limit < len(best) < len(every) and best.tolist() == every[: len(best)].tolist()
