import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkgrep.errors import InkgrepError, QueryError
from tests.samples import DIARY, LETTER, REGISTER, assert_on, texts, true_boxes

SURE = {"min_score": 0.7}


def pages(hits):
    return {hit.page for hit in hits}


@pytest.mark.parametrize("word", ["harbour", "orders", "newspapers", "timber", "captain", "of"])
def test_a_word_s_boxes_cover_its_ink(word, index):
    assert_on(index.search(word, within="letter.jpg", **SURE), true_boxes(word), least=0.4 if word == "of" else 0.6)


@pytest.mark.parametrize(
    ("one", "other"), [("cafe", "CAFÉ"), ("café", "cafe\u0301"), ("sister", "ſiſter"), ("dresden", "Dresden,")]
)
def test_case_accents_and_long_s_make_no_difference(one, other, index):
    assert index.search(one).scores.tolist() == index.search(other).scores.tolist() != []


def test_the_reading_keeps_case_accents_digits_and_stops(index):
    assert index.search("cafe")[0].text == "café"
    assert index.search("march")[0].context == "Hamburg, the 14th of March 1846"


@pytest.mark.parametrize(("twin", "word"), [("harbovr", "harbour"), ("tjmber", "timber")])
def test_u_v_and_i_j_match_at_a_small_cost(twin, word, index):
    assert 0.7 < index.search(twin)[0].score < index.search(word)[0].score


def test_a_word_broken_over_a_line_s_end(index):
    (hit,) = index.search("merchant", **SURE)
    assert_on([hit], true_boxes("mer-"))
    assert hit.context_parts()[1] == "mer- chant"
    assert hit.continued[0][:2] == pytest.approx(true_boxes("chant")[0][:2], abs=15)


@pytest.mark.parametrize("query", ['"fair wind"', "“fair wind”", "fair-wind", "fair’wind"])
def test_a_phrase_across_a_line_break_too(query, index):
    assert {hit.page: len(hit.continued) for hit in index.search(query, **SURE)} == {LETTER: 1, DIARY: 0}


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("sm?th", ["Smith", "Smith", "Smyth"]),
        ("/m[ae][iy]er/", ["Maier", "Meier", "Meyer"]),
        (r"/18[67]\d/", ["1863", "1872"]),
        ("/(ba|coo)[kp]er/", ["baker", "cooper"]),
        ("1863..1872", ["1863", "1872"]),
        ("lind*", ["Lindgren"]),
        ("*rsei*", ["Marseille"]),
        ("d*n", ["Dresden", "Dublin"]),
    ],
)
def test_patterns(query, found, index):
    hits = index.search(query, within="register.jpg")
    assert texts(hits[: len(found)]) == found
    assert hits.scores[len(found) :].max(initial=0) < hits.scores[len(found) - 1]


def test_match_box_covers_just_the_matched_letters(index):
    hit = next(hit for hit in index.search("*burg") if hit.text == "Petersburg")
    (x, _, width, _), (left, _, across, _) = hit.box, hit.match_box
    assert left + across == x + width
    assert 0.5 < (left - x) / width < 0.7


def test_each_occurrence_is_one_hit(index):
    assert texts(index.search("*e*", within="letter.jpg", min_score=0.5)).count("these") == 2


def test_other_spellings_rank_below(index):
    hits = index.search("meyer~")
    assert hits[0].text == "Meyer"
    assert texts(hits[1:3]) == ["Maier", "Meier"]


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("harbour orchard", {DIARY}),
        ("harbour -orchard", {LETTER}),
        ("orchard OR weaver", {DIARY, REGISTER}),
        ("timber sister OR weaver", {LETTER}),
        ("harbour AND orchard", {DIARY}),
        ("harbour NOT orchard", {LETTER}),
        ("(timber sister) OR weaver", {LETTER, REGISTER}),
        ("(harbour NOT orchard) OR weaver", {LETTER, REGISTER}),
        ("harbour NOT (timber sister)", {DIARY}),
    ],
)
def test_terms_combine_by_page(query, wanted, index):
    assert pages(index.search(query, **SURE)) == wanted


def test_combining_multiplies_probabilities(index):
    both = next(hit for hit in index.search("orchard beans") if hit.text == "orchard")
    assert both.score == pytest.approx(index.search("orchard")[0].score * index.search("beans")[0].score, abs=0.01)


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("smith NEAR 1872", 1),
        ("meyer NEAR london", 0),
        ("cargo NEAR orders", 1),
        ("cargo NEAR newspapers", 0),
        ("cargo NEAR cargo", 0),
        ("(meyer OR smith) NEAR 1872", 1),
    ],
)
def test_near_means_a_table_row_or_neighbouring_lines(query, count, index):
    assert len(index.search(query, **SURE)) == count


@pytest.mark.parametrize("query", ["harbour", "*burg", "*tim*"])
def test_phoc_alone_agrees_with_the_letters(query, index):
    found = {hit.box for hit in index.search(query, method="phoc", limit=3)}
    assert len(found & {hit.box for hit in index.search(query, **SURE)}) == 3


def test_limit_threshold_and_order(index):
    everything, few = index.search("the", min_score=0), index.search("the", limit=3)
    assert list(few) == everything[:3]
    assert few.more and not everything.more
    assert everything.scores.tolist() == sorted(everything.scores, reverse=True)
    assert not index.search("xylophone")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("Москва", "cannot read Cyrillic script"),
        ("/λ+/", "Greek"),
        ("/ab[c/", r"unterminated character set\n  /ab\[c/\n     \^"),
        ('a "b c', r'never closed\n  a "b c\n    \^'),
        ("/(a{300}){300}/", "more than 400 states"),
        ("/a{4000000000}/", "states"),
        (r"/(a)\1/", "back-references"),
        ("a OR", "each side"),
        ("-a", "leave out"),
        ("&", "no letters"),
        (" ", "empty"),
        ("like:a.png@1,2,3", "four numbers"),
        ("a" * 5000, "longer than"),
    ],
)
def test_bad_queries_say_what_is_wrong(query, message, index):
    with pytest.raises(QueryError, match=message):
        index.search(query)


@given(st.lists(st.sampled_from([*'ae*?~/"-()|[]{}\\+. ,@#1é', " OR ", " NEAR ", "like:"]), max_size=8).map("".join))
def test_any_query_gives_hits_or_a_message(index, query):
    try:
        assert all(0 < hit.score <= 1 and min(hit.box[2:]) > 0 for hit in index.search(query, limit=3))
    except InkgrepError as error:
        assert str(error)
