import math
import shutil
from dataclasses import replace

import pytest

import inkgrep
from inkgrep.errors import QueryError
from tests.samples import LETTER, overlap


def one(index, query, within="letter.jpg"):
    (hit,) = index.search(query, within=within, min_score=0.5)
    return hit


def letter(index):
    return next(page.text for page in index.pages("letter.jpg"))


def is_found(index, query, hit):
    return any(
        overlap(other.box, hit.box) > 0.3
        for other in index.search(query, within=[index.page(hit.page_key)], min_score=0)
    )


def test_a_rejected_hit_is_gone_in_every_spelling_of_its_query_until_undone(own_index):
    first, *rest = own_index.search("harbour")
    id = own_index.notes.reject(first)
    again = inkgrep.Index(own_index.catalogue.folder)
    for query in ("Harbour", "harbour timber"):
        assert first.box not in [hit.box for hit in again.search(query)]
    assert {hit.box for hit in again.search("harbour")} == {hit.box for hit in rest}
    assert first.box in [hit.box for hit in again.search("harb*")]
    own_index.notes.undo(id)
    assert list(again.search("harbour")) == [first, *rest]


def test_verdicts_rerank_the_hits_that_look_alike_until_undone(own_index):
    def scores(query="sm?th", **options):
        return {hit.box: hit.score for hit in own_index.search(query, within="register.jpg", **options)}

    before, hits = scores(), own_index.search("sm?th", within="register.jpg")
    smith, other = (hit for hit in hits if hit.text == "Smith")
    for judge, sign in ((own_index.notes.confirm, 1), (own_index.notes.reject, -1)):
        id = judge(smith)
        after = scores()
        assert sign * (after[other.box] - before[other.box]) > 0
        assert list(scores(limit=2).items()) == list(after.items())[:2]
        assert scores(min_score=after[other.box] - 1e-6)[other.box] == after[other.box]
        own_index.notes.undo(id)
        assert scores() == before
    # This verdict may be about the year.
    pairs = scores(query := "smith NEAR 1800..1899")
    own_index.notes.reject(replace(smith, query=query))
    assert scores(query) == {other.box: pairs[other.box]}


@pytest.mark.parametrize("query", ["the", "th?", "*e*"])
def test_a_limit_gives_the_best_of_all_rescored_hits(query, own_index):
    right, wrong = own_index.search(query, limit=2)
    own_index.notes.confirm(right)
    own_index.notes.reject(wrong)
    scores = own_index.search(query).scores
    for limit in (1, 3, int((scores > 0.5).sum()) + 1):
        assert own_index.search(query, limit=limit).scores == pytest.approx(scores[:limit], abs=1e-6)


@pytest.mark.parametrize("query", ["tinber", "*imbe*", "timber NEAR cargo"])
def test_a_confirmed_hit_is_certain(query, own_index):
    hit = own_index.search(query, min_score=0.001)[0]
    own_index.notes.confirm(hit)
    best = own_index.search(query)[0]
    assert (best.page, best.score) == (hit.page, 1)


def test_a_confirmed_part_of_a_word_shows_its_word_however_faint_it_was(own_index):
    hit = own_index.search("*inbe*", min_score=0.001)[0]
    own_index.notes.confirm(hit)
    for min_score in (0.001, 0.99):
        assert own_index.search("*inbe*", min_score=min_score, limit=1)[0].text == hit.text == "timber"


def test_a_verdict_on_a_search_by_picture(own_index):
    example = own_index.search("harbour")[0]
    second = own_index.search(example)[1]
    own_index.notes.reject(second)
    assert second.box not in [hit.box for hit in own_index.search(example)]


@pytest.mark.parametrize("text", ["Zoë", "commandments and injunctions"])
def test_a_correction_changes_every_search_and_the_exports(text, own_index, tmp_path):
    (hit,) = own_index.search("orders", min_score=0.7)
    own_index.notes.correct(hit, text)
    (found,) = own_index.search(f'"{text}"', min_score=0.7)
    assert (found.text, found.score) == (text, 1)
    assert own_index.search(f'"given {text} that"', min_score=0.7)
    assert own_index.search(f"{text[:2]}*")[0].score == 1
    assert not own_index.search("orders", min_score=0.7)
    own_index.export(tmp_path / "out", "text")
    assert f"given {text} that" in (tmp_path / "out/letter.txt").read_text("utf-8")


@pytest.mark.parametrize("query", ["merchant", '"fair wind"', "*rchant", "merchant~"])
def test_a_hit_over_the_end_of_a_line_is_rejected_whole(query, own_index):
    hit = one(own_index, query)
    assert hit.continued
    own_index.notes.reject(hit)
    assert not is_found(own_index, query, hit)


@pytest.mark.parametrize(
    ("query", "text", "ends", "starts"),
    [
        ("merchant", "mercenary", "the mer-", "cenary who"),
        ("merchant", "Kauf-mann", "the Kauf-", "mann who"),
        ('"fair wind"', "faint breeze", "a faint", "breeze and"),
    ],
)
def test_a_hit_over_the_end_of_a_line_is_corrected_once(query, text, ends, starts, own_index):
    hit = one(own_index, query)
    own_index.notes.correct(hit, text)
    assert f"{ends}\n{starts}" in letter(own_index)
    found = one(own_index, f'"{text.replace("-", "")}"')
    assert (found.score, len(found.continued)) == (1, 1)
    assert not is_found(own_index, query, hit)


def test_a_hit_over_the_end_of_a_line_is_confirmed_and_saved_whole(own_index):
    hit, before = one(own_index, "merchant"), letter(own_index)
    own_index.notes.save(hit)
    ((_, saved),) = own_index.notes.saved()
    assert (saved.text, saved.box, saved.continued, saved.score) == ("merchant", hit.box, hit.continued, hit.score)
    assert saved.crop().height == hit.box[3] + hit.continued[0][3]
    own_index.notes.confirm(hit)
    assert (one(own_index, "merchant").score, letter(own_index)) == (1, before)


def test_corrected_lines_pass_the_prefilter_and_keep_their_neighbours(own_index, monkeypatch):
    monkeypatch.setattr("inkgrep.search.text.candidates.FEWEST_LINES", 1)
    others = ("given", '"fair wind"', r"/orders[\w ]+ship/", "merchant")
    before = [one(own_index, query).box for query in others[:2]]
    own_index.notes.confirm(one(own_index, "orders"))
    own_index.notes.correct(one(own_index, "newspapers"), "Wm")
    assert [one(own_index, query).box for query in others][:2] == before
    assert one(own_index, "william~").form == "Wm"
    assert not own_index.search("wm", within="diary.jpg", min_score=0.5)
    (own_index.folder / "names.txt").write_text("Dunedin, Edinburgh")
    assert one(own_index, "dunedin~").form == "Edinburgh"


def test_a_later_verdict_overrules_an_earlier_one(own_index):
    hit, before, notes = one(own_index, "orders"), letter(own_index), own_index.notes
    wrong = replace(hit, query="borders")
    notes.confirm(wrong)
    assert "given borders that" in letter(own_index)
    notes.reject(wrong)
    assert letter(own_index) == before and not is_found(own_index, "borders", hit)
    notes.reject(hit)
    assert not is_found(own_index, "orders", hit)
    notes.confirm(hit)
    assert one(own_index, "orders").score == 1
    notes.reject(replace(hit, query="*ders"))
    notes.confirm(replace(hit, query="ord*"))
    notes.correct(hit, "ladders")
    assert one(own_index, "*ders").score == 1 and not is_found(own_index, "ord*", hit)


def test_a_rejection_of_another_word_stands_beside_a_correction(own_index):
    hit = one(own_index, "given")
    own_index.notes.reject(replace(hit, query="giuen"))
    own_index.notes.confirm(hit)
    assert one(own_index, "given").score == 1 and not is_found(own_index, "giuen", hit)


@pytest.mark.parametrize("verb", ["confirm", "reject", "save"])
def test_saying_a_thing_twice_is_one_note(verb, own_index):
    add, hit = getattr(own_index.notes, verb), one(own_index, "orders")
    assert add(hit) == add(replace(hit, query="Orders"))
    assert len(list(own_index.notes)) == 1


def test_a_rejection_holds_for_other_spellings(own_index):
    own_index.notes.reject(hit := one(own_index, "orders"))
    assert not is_found(own_index, "orders~", hit)


@pytest.mark.parametrize("text", ["order", "orderse", "ordirs", "commands"])
def test_no_phrase_finds_a_reading_that_was_corrected(text, own_index):
    own_index.notes.correct(hit := one(own_index, "orders"), text)
    for query in ('"given orders"', '"given orders that nobody shall leave the ship"'):
        assert not own_index.search(query, min_score=0)
    assert not is_found(own_index, "orders", hit)


@pytest.mark.parametrize(
    ("query", "text", "line"),
    [
        ("sister", "brother", "dear brother,"),
        ("sister", "brother!", "dear brother!"),
        ("cabin", "room", "my room. Tom"),
    ],
)
def test_a_correction_keeps_the_punctuation_around_it(query, text, line, own_index):
    own_index.notes.correct(one(own_index, query), text)
    assert f"{line}\n" in letter(own_index) if query == "sister" else line in letter(own_index)


def test_confirming_keeps_capitals_accents_and_punctuation(own_index):
    before = letter(own_index)
    for query in ("cafe", "HAMBURG", "sister", "edinburgh", '"my cabin tomorrow"', '"fair wind"'):
        own_index.notes.confirm(one(own_index, query))
        assert one(own_index, query).score == 1
    assert letter(own_index) == before
    own_index.notes.confirm(replace(one(own_index, "hamburg"), query="homburg"))
    assert letter(own_index).startswith("Homburg, the")


def test_a_remark_can_be_edited(own_index):
    own_index.notes.edit(own_index.notes.save(one(own_index, "orders"), "first"), "second\nthoughts")
    assert [note.remark for note in own_index.notes] == ["second\nthoughts"]


@pytest.mark.parametrize("change", [{"box": (5, 5, 0, 9)}, {"box": (math.nan, 5, 9, 9)}, {"score": math.nan}])
def test_an_empty_box_or_nan_is_refused(change, own_index):
    with pytest.raises(QueryError):
        own_index.notes.save(replace(one(own_index, "orders"), **change))
    assert not list(own_index.notes)


def test_equal_files_have_notes_of_their_own(own_index, scans, threads):
    for name in ("copy", "third"):
        shutil.copy(LETTER, scans / f"{name}.jpg")
    own_index.add(scans, workers=threads)
    copy, original, third = own_index.search("orders", min_score=0.5)
    assert len({copy.page_key, original.page_key, third.page_key}) == 3
    own_index.notes.correct(copy, "commands")
    own_index.notes.reject(third)
    own_index.notes.save(third)
    assert [hit.page.name for hit in own_index.search("orders", min_score=0.5)] == ["letter.jpg"]
    assert [hit.page.name for hit in own_index.search("commands", min_score=0.5)] == ["copy.jpg"]
    assert [hit.page.name for _, hit in own_index.notes.saved()] == ["third.jpg"]
    own_index.notes.confirm(original)
    assert len(own_index.search("newspapers")) == 3
