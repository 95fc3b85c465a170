"""Tables: NEAR by rows, rows that are found whole, pages that are wrongly taken for tables, and what it costs."""

import re
import time
from collections import Counter, defaultdict

import numpy as np

import inkgrep
from benchmarks import registers

PROSE = ("washington", "tuebingen", "iam-lines")
# The training sets that are registers. The others have a real table on a few pages.
REGISTERS = ("repertoires", "mariages", "bronod")
# The first column of these holds a serial number, level with the first line of each entry.
SERIAL = {"repertoires": r"\d{1,4}\W*", "mariages": r"\d{5}\W*"}


def rows(bench):
    figures = bench.score("rows", "lyon-names")["rows"]
    yield "`rows` on lyon-names: mAP / pooled AP", f"{figures['mAP']} / {figures['pooled_AP']}"
    by_place, as_read = own_dates(bench)
    yield "hits on a name in lyon-names whose `row` holds that row's date and no other", by_place
    yield "and in which the year is also read right", as_read
    for name in PROSE:
        yield f"pages of {name} taken for tables", _tables(bench.index(name).pages())
    train = bench.index("train")
    others = [page for page in train.pages() if page.path.parent.name not in REGISTERS]
    yield "pages of the training sets that are no registers, taken for tables", _tables(others)
    for name in SERIAL:
        pages = [page for page in train.pages() if page.path.parent.name == name]
        yield f"entries of {name} that are one row, whole and alone", numbered_entries(bench, name, pages)
    for kind, share in drawn_entries(bench):
        yield f"the same for drawn pages: {kind}", share
    yield from _speed(train)


def _share(right):
    return f"{np.mean(right):.1%} of {len(right):,}"


def _tables(pages):
    return f"{sum(bool(page.rows) for page in pages)} of {len(pages):,}"


def _middle(box):
    return box[0] + box[2] / 2, box[1] + box[3] / 2


def own_dates(bench):
    """How often the row's numbers lie on its own true date and on no other; and how often its text has that year."""
    truth, index = bench.scorer.Truth(bench.data("lyon-names")), bench.index("lyon-names")
    words = {page.path.stem: [line.words for line in page.lines] for page in index.pages()}
    dates = {page: _dates_of_names(lines) for page, lines in truth.lines.items()}
    surnames = {bench.scorer.tokens(truth.lines[page][k].text)[0] for page in dates for k in dates[page]}
    right, read = [], []
    for hit in (hit for surname in sorted(surnames) for hit in index.search(surname)):
        lines, own = truth.lines[hit.page.stem], dates[hit.page.stem]
        if (name := lines.under(hit.box)) in own:
            cells = hit.table_row.cells if hit.table_row else ()
            in_row = (words[hit.page.stem][line][k] for cell in cells for line, k in cell.words)
            under = {lines.under(word.box) for word in in_row if re.search(r"\d", word.text)}
            right.append(under & set(own.values()) == {own[name]})
            read.append(right[-1] and re.findall(r"\d{4}", hit.row) == re.findall(r"\d{4}", lines[own[name]].text))
    return _share(right), _share(read)


def _dates_of_names(lines):
    """For each true line with a name, the nearest one with a date that is level with it on its right."""
    y, dates = (lines.y0 + lines.y1) / 2, {}
    for date in (k for k, line in enumerate(lines) if re.fullmatch(r"\d+\S* \S+ 1\d{3}\W*", line.text)):
        is_beside = (lines.x0 < lines.x0[date]) & (lines.x0 > lines.x0[date] - 4 * (lines.x1[date] - lines.x0[date]))
        level = np.flatnonzero(is_beside & (lines.y0 < y[date]) & (y[date] < lines.y1))
        if names := [k for k in level if re.fullmatch(r"\W*[^\W\d]\D+", lines[k].text)]:
            dates[min(names, key=lambda k: abs(y[k] - y[date]))] = date
    return dates


def numbered_entries(bench, name, pages):
    """A true entry is the long lines from one serial number down to the next, and that number."""
    truth, right = bench.scorer.Truth(bench.data(f"train/{name}")), []
    for page in pages:
        right += _whole_and_alone(page, entries_of(truth.lines[page.path.stem], name))
    return _share(right)


def entries_of(lines, name):
    """A function from a word's box to the number of its entry, if its true line clearly belongs to one."""
    y, height = np.array([line.baseline[0, 1] for line in lines]), np.median(lines.y1 - lines.y0)
    numbers = [
        k for k, line in enumerate(lines) if re.fullmatch(SERIAL[name], line.text) and lines.x0[k] < lines.x1.max() / 4
    ]
    edge = np.quantile(lines.x1[numbers], 0.2) if numbers else 0
    serials = sorted((k for k in numbers if lines.x0[k] < edge - height / 2), key=y.__getitem__)
    long = [k for k, line in enumerate(lines) if len(line.text) > 25 and not re.match(r"An \d", line.text)]
    # Short lines may start an entry too. Those of the main column cover a point a little way into it.
    x = np.median(lines.x0[long] * 0.85 + lines.x1[long] * 0.15)
    main = np.flatnonzero((lines.x0 < x) & (x < lines.x1))
    tops = [y[main[abs(y[main] - y[serial]).argmin()]] - height / 4 for serial in serials]
    # Entry 0 goes on from the page before. It stands below the printed headings, which are in capitals.
    heading = max((y[k] for k in long if lines[k].text.isupper()), default=min(tops, default=0))
    entries = {k: int(np.searchsorted(tops, y[k], "right")) for k in long if y[k] > heading}
    entries |= {k: entry for entry, k in enumerate(serials, 1)}
    return lambda box: entries.get(lines.under(box))


def _whole_and_alone(page, entry_at):
    """For each true entry, whether its words lie in one row with no other entry's. A stray word in 20 is let pass."""
    row_of = {word: number for number, row in enumerate(page.rows) for cell in row.cells for word in cell.words}
    by_entry, by_row = defaultdict(Counter), Counter()
    for number, line in enumerate(page.lines):
        for k, word in enumerate(line.words):
            if re.search(r"\d|\w{3}", word.text) and (entry := entry_at(word.box)) is not None:
                by_entry[entry][row_of.get((number, k))] += 1
                by_row[row_of.get((number, k))] += 1
    best = ((counts.total(), *counts.most_common(1)[0]) for counts in by_entry.values())
    return [row is not None and shared >= 0.95 * (total + by_row[row] - shared) for total, row, shared in best]


def drawn_entries(bench):
    """Kinds of register of which there are no labelled pages."""
    drawn = registers.draw_all(bench.work / "registers")
    index = inkgrep.Index(bench.work / "registers.inkgrep")
    index.add(bench.work / "registers")
    right = defaultdict(list)
    for page in index.pages():
        kind, entries = drawn[page.path.name]
        right[kind] += _whole_and_alone(page, lambda box, entries=entries: entries(*_middle(box)))
    return [(kind, _share(own)) for kind, own in right.items()]


def _speed(train):
    """A new Index has no tables in its cache."""
    for a, b in (("jean", "marie"), ("paris", "rue"), ("de", "la")):
        index, times = inkgrep.Index(train.catalogue.folder), []
        for query in (f"{a} {b}", f"{a} {b}", f"{a} NEAR {b}", f"{a} NEAR {b}"):
            start = time.process_time()
            list(index.search(query, limit=20))
            times.append(f"{1000 * (time.process_time() - start):.0f}")
        yield f"CPU ms on {len(train.pages()):,} pages: `{a} {b}` / `{a} NEAR {b}` / that again", " / ".join(times[1:])
