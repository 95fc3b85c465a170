"""An index with signposts must answer as one that is scanned whole."""

import pytest

import inkgrep
from inkgrep.search.image import templates
from inkgrep.store import merging
from tests.samples import LETTER, SAMPLES, like, true_boxes


@pytest.fixture(scope="module")
def inverted(tmp_path_factory, threads):
    index = inkgrep.Index(tmp_path_factory.mktemp("large") / "index")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(merging, "INVERTED_BYTES", 1)
        index.add(SAMPLES, workers=threads)
    assert all(segment.inverted_index for segment in index.snapshot().segments.values())
    return index


def places(hits):
    return sorted((hit.page, hit.match_box, hit.continued) for hit in hits)


@pytest.mark.parametrize(
    "query",
    [
        "harbour",
        "a",
        "of",
        "merchant",
        '"fair wind"',
        "*burg",
        "*th*",
        "*e*",
        "sm?th",
        "/(in|newspapers)/",
        "/.a./",
        "h*r",
        "meyer~",
        "timber -orchard",
    ],
)
def test_text(query, index, inverted):
    assert places(inverted.search(query, min_score=0.6)) == places(index.search(query, min_score=0.6)) != []


def test_pictures(index, inverted, monkeypatch):
    monkeypatch.setattr(templates, "SCANNED_PAGES", 0)
    word, part = like(LETTER, true_boxes("harbour")[0]), index.search("*burg", within="letter.jpg")[0]
    for example, count in ((word, 3), (part, 7)):
        found, wanted = (
            {(hit.page, hit.text) for hit in each.search(example, limit=count)} for each in (inverted, index)
        )
        assert found == wanted


def test_a_search_reports_progress_and_can_be_stopped(index):
    def stop(done, total):
        raise KeyboardInterrupt(f"{done} of {total}")

    with pytest.raises(KeyboardInterrupt, match="1 of"):
        index.search("*e*", on_progress=stop)
