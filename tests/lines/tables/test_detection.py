"""Pages are typed here: a character is a letter wide, and three spaces or more part the detector's lines."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkgrep.lines.tables.detection import find_tables
from inkgrep.lines.tables.repeats import _autocorrelations
from inkgrep.lines.tables.tokens import TOKEN

PITCH = 3

BIRTHS = """\
Gaillard Henri Marius           7 Mars 1905
Gaillard Jeanne                12 Avril 1911
Galland Louis Marie Antoine     3 Juin 1904
Gallet Marie                   28 Mai 1908
Gamet Pierre Paul              19 Avril 1903
Garcin Anne                     1 Juin 1912
Gardet Claude Joseph           30 Mars 1906
Garnier Rose                    9 Mai 1910"""

DEEDS = """\
295    24    Vente        Riant, par Jean Louis, demeurant rue
                          de la Paix, a Pierre Martin, pour la
                          somme de mille francs                      2.20
296    24    Procuration  Gavaudan, par Madame Alexandrine, sa
             generale     veuve, demeurant a Paris, rue Feydeau      1.10
297    25    Bail         Eastman, par le mandataire de Monsieur
                          Arthur Meack, negociant, demeurant a
                          Boston, au profit de Henri Paul Daniel
                          de Bergue                                  4.40
298    25    Quittance    Dupont, par Bernard Guy, proprietaire      2.20
299    26    Vente        Degousee, par Francois Rose, ingenieur
                          civil, demeurant a Paris                   8.80"""

BAPTISMS = """\
4 March      Mary           John &                           J. Wood
                                         Smith    Bristol
No. 201      daughter of    Ann                              Curate



9 April      Thomas         George &                         J. Wood
                                         Evans    Leeds
No. 202      son of         Sarah                            Curate



2 June       Henry          James &                          J. Wood
                                         Brown    Exeter
No. 203      son of         Jane                             Curate



7 July       Hannah         William &                        J. Wood
                                         Green    Derby
No. 204      daughter of    Mary                             Curate"""

CENSUS = """\
41    High Street    John Smith      Head    44    Weaver     Leeds
                     Mary do         Wife    41               York
                     Ann do          Daur    12    Scholar    do
                     Thomas do       Son     9                do
42    High Street    George Hall     Head    60    Baker      Derby
                     Sarah do        Wife    58               Bath
43    Mill Lane      Jane Wood       Head    35    Servant    Leeds
                     Henry do        Son     7                do"""

PROSE = """\
We came into the harbour on Monday with a fair wind and
a full cargo of timber. The captain has given orders to
us all that nobody shall leave the ship until the three
officers have seen these papers, so I write to you from
my cabin. Tomorrow the merchant who bought the timber is
to come aboard, and then we sail for the north, where we
hope to lie until the worst of the winter is over and we
can take in hides."""


def typed(text, pitch=PITCH, slope=0.0, lean=0.0):
    tokens, words, line = [], [], 0
    for row, characters in enumerate(text.splitlines()):
        for piece in re.finditer(r"\S+( {1,2}\S+)*", characters):
            for word in re.finditer(r"\S+", piece[0]):
                left, y = piece.start() + word.start() + lean * row * pitch, row * pitch
                counts = sum(map(str.isalnum, word[0])), sum(map(str.isdigit, word[0]))
                tokens.append((line, left, left + len(word[0]), y + slope * left, *counts, word[0][0].isupper(), 0.95))
                words.append(word[0])
            line += 1
    return np.array(tokens, TOKEN), np.array(words)


def tables(text, **options):
    tokens, words = typed(text, **options)
    return [
        [
            [" ".join(words[t.tokens[(t.rows == row) & (t.columns == k)]]) for k in range(t.columns.max() + 1)]
            for row in range(t.rows.max() + 1)
        ]
        for t in find_tables(tokens)
    ]


def cells(text):
    return [re.split(" {2,}", line) for line in text.splitlines()]


def beside(*texts, gap=6):
    width = max(len(line) for text in texts for line in text.splitlines()) + gap
    return "\n".join("".join(s.ljust(width) for s in row) for row in zip(*map(str.splitlines, texts), strict=False))


@pytest.mark.parametrize(("slope", "lean"), [(0, 0), (0.05, 0), (-0.04, 0.05)])
def test_each_line_of_a_register_is_a_row_however_it_slopes(slope, lean):
    assert tables(BIRTHS, slope=slope, lean=lean) == [cells(BIRTHS)]


def test_like_tables_on_facing_pages_are_two():
    right = "\n".join(reversed(BIRTHS.splitlines()))
    assert tables(beside(BIRTHS, right)) == [cells(BIRTHS), cells(right)]


def test_a_table_may_run_across_a_double_page():
    (table,) = tables(beside(BIRTHS, CENSUS))
    assert [(row[0], row[-1]) for row in table] == [
        (left[0], right[-1]) for left, right in zip(cells(BIRTHS), cells(CENSUS), strict=True)
    ]


def test_an_entry_of_several_lines_is_one_row_with_the_amount_beside_its_last_line():
    (table,) = tables(DEEDS)
    assert [(row[0], row[2], row[-1]) for row in table] == [
        ("295", "Vente", "2.20"),
        ("296", "Procuration generale", "1.10"),
        ("297", "Bail", "4.40"),
        ("298", "Quittance", "2.20"),
        ("299", "Vente", "8.80"),
    ]
    assert table[2][3].startswith("Eastman") and table[2][3].endswith("de Bergue")


def test_cells_may_be_centred_in_their_row():
    (table,) = tables(BAPTISMS, pitch=PITCH / 2)
    assert len(table) == 4
    assert table[1] == ["9 April No. 202", "Thomas son of", "George & Sarah", "Evans", "Leeds", "J. Wood Curate"]


def test_each_member_of_a_household_has_a_row():
    (table,) = tables(CENSUS)
    assert [row[2] for row in table] == [line[21:36].strip() for line in CENSUS.splitlines()]
    assert table[1] == ["", "", "Mary do", "Wife", "41", "", "York"]


def test_a_text_on_the_facing_page_is_no_column():
    assert tables(beside(BIRTHS, PROSE)) == tables(beside(PROSE, BIRTHS)) == [cells(BIRTHS)]


def test_paragraphs_and_titles_stay_outside():
    assert tables(f"{PROSE}\n\n{BIRTHS}\n\n{PROSE}") == [cells(BIRTHS)]
    assert tables(f"   Births that were registered in the town\n\n{BIRTHS}") == [cells(BIRTHS)]


@pytest.mark.parametrize(
    "text",
    [
        PROSE,
        beside(PROSE, PROSE),
        beside(*["\n".join(line[:16] for line in PROSE.splitlines())] * 3),
        "\n".join(f"{f'{k}th' if k % 5 == 0 else '':8}{line}" for k, line in enumerate(PROSE.splitlines() * 4)),
        "\n".join(f"{name.split()[0]:14}{s}" for name, s in zip(*map(str.splitlines, (BIRTHS, PROSE)), strict=True)),
        "",
    ],
    ids=["prose", "facing pages", "narrow columns", "dates in the margin", "names beside a text", "blank"],
)
def test_running_text_is_no_table(text):
    assert tables(text) == []


@given(st.lists(st.lists(st.sampled_from(["", "", "Ann", "1851", "-", "of the", "x" * 30]), max_size=6), max_size=12))
def test_a_token_is_in_one_table_at_most_and_no_row_is_empty(rows):
    found = find_tables(typed("\n".join("".join(f"{cell:9}" for cell in row) for row in rows))[0])
    tokens = [k for table in found for k in table.tokens]
    assert len(tokens) == len(set(tokens))
    assert all(np.bincount(table.rows).all() for table in found)


def test_autocorrelations_are_pearsons():
    profile, lags = np.random.default_rng(0).random(50), np.arange(5, 30)
    expected = [np.corrcoef(profile[lag:], profile[:-lag])[0, 1] for lag in lags]
    assert _autocorrelations(profile, lags) == pytest.approx(expected)
