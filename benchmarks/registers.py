"""Drawn pages of kinds of register of which there are no labelled ones. They test layout, so the letters are print."""

import random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

SURNAMES = [
    "Smith",
    "Taylor",
    "Brown",
    "Wilson",
    "Johnson",
    "Davies",
    "Robinson",
    "Wright",
    "Thompson",
    "Evans",
    "Walker",
    "Hall",
    "Wood",
]
FORENAMES = [
    "John",
    "Mary",
    "William",
    "Elizabeth",
    "Thomas",
    "Sarah",
    "George",
    "Ann",
    "James",
    "Jane",
    "Charles",
    "Hannah",
    "Henry",
]
PLACES = ["Bristol", "Leeds", "Norwich", "Bath", "Exeter", "York", "Derby", "Chester", "Ely"]
TRADES = ["Labourer", "Weaver", "Farmer", "Baker", "Servant", "Scholar", "Miller", "Carpenter"]
MONTHS = ["January", "March", "April", "June", "July", "August", "October", "December"]
PROSE = [
    "the",
    "of",
    "and",
    "paid",
    "for",
    "to",
    "a",
    "in",
    "with",
    "that",
    "was",
    "by",
    "for",
    "his",
    "which",
    "from",
    "house",
    "land",
    "rent",
    "church",
    "parish",
    "year",
]
# In pixels.
LETTER, PITCH, MARGIN = 13, 40, 120
PAGES_OF_A_KIND = 4


def _prose(rng, letters):
    text = ""
    while len(longer := f"{text} {rng.choice(PROSE)}".strip()) <= letters:
        text = longer
    return text


def _name(rng):
    return f"{rng.choice(FORENAMES)} {rng.choice(SURNAMES)}"


def _date(rng):
    return f"{rng.randint(1, 28)} {rng.choice(MONTHS)}"


def _census(rng, row):
    is_head, is_male, age = rng.random() < 0.25, rng.random() < 0.5, str(rng.randint(1, 70))
    return [
        *((str(row + 40), "High Street" * (rng.random() < 0.5), "1") if is_head else ("", "", "")),
        _name(rng) if is_head else f"{rng.choice(FORENAMES)} do",
        "Head" if is_head else rng.choice(["Son", "Wife", "Daur"]),
        "Mar" * (is_head or rng.random() < 0.3),
        *((age, "") if is_male else ("", age)),
        rng.choice(TRADES) * (is_head or rng.random() < 0.4),
        rng.choice([*PLACES, "do", "do"]),
    ]


def _baptism(rng, row):
    parents = f"{rng.choice(FORENAMES)} &\n{rng.choice(FORENAMES)}"
    date = f"{_date(rng)}\nNo. {row + 201}"
    child = f"{rng.choice(FORENAMES)}\n{rng.choice(['son of', 'daughter of'])}"
    return [date, child, parents, rng.choice(SURNAMES), rng.choice(PLACES), rng.choice(TRADES), "J. Wood\nCurate"]


def _spread(rng, row):
    def lines(*counts):
        return "\n".join([_name(rng), *(_prose(rng, 20) for _ in range(rng.choice(counts)))])

    return [
        str(row + 1),
        f"{_date(rng)}\n1841",
        rng.choice(FORENAMES),
        lines(1, 2, 3),
        lines(1, 2),
        lines(0, 1, 3),
        "Hall",
    ]


def _account(rng, row):
    text = "\n".join(["Paid " + _prose(rng, 38), _prose(rng, 25)][: 1 + (rng.random() < 0.25)])
    return [_date(rng) * (rng.random() < 0.4), text, *(str(rng.randint(1, most)) for most in (30, 19, 11))]


# Each kind: its cells, its columns' widths in letters, its rows, and options.
KINDS = {
    "census": (_census, (6, 14, 4, 22, 9, 7, 5, 5, 13, 12), 25, {}),
    "baptisms with centred cells": (_baptism, (15, 14, 14, 12, 11, 12, 11), 8, {"centred": True, "padding": 1.0}),
    "entries across a double page": (_spread, (5, 15, 13, 28, 24, 24, 9), 8, {"padding": 0.3}),
    "accounts": (_account, (15, 44, 6, 6, 6), 22, {}),
    "names and places": (lambda rng, _: [_name(rng), rng.choice(PLACES)], (26, 14), 20, {}),
    "marriages": (lambda rng, _: [_name(rng), _name(rng), f"{_date(rng)} 1852"], (24, 24, 20), 24, {}),
    "a list between paragraphs": (
        lambda rng, _: [_name(rng), rng.choice(TRADES), str(rng.randint(18, 60))],
        (26, 20, 10),
        7,
        {"paragraphs": True},
    ),
}


def draw_all(folder):
    """For each file's name, its kind and a function from a point to the number of the entry there."""
    folder.mkdir(exist_ok=True)
    drawn = {}
    for number, (kind, (cells, widths, rows, options)) in enumerate(KINDS.items()):
        for page in range(PAGES_OF_A_KIND):
            rng = random.Random(f"{kind}{page}")
            entries = [cells(rng, row) for row in range(rows)]
            picture, tops = _draw(rng, entries, widths, is_ruled=page % 2 == 0, **options)
            warp = _warp(rng, picture.size)
            name = f"{number}-{page}.png"
            cv2.imwrite(str(folder / name), cv2.warpPerspective(np.array(picture), warp, picture.size, borderValue=235))
            drawn[name] = kind, _entry_finder(np.linalg.inv(warp), tops)
    return drawn


def _draw(rng, entries, widths, is_ruled, centred=False, padding=0.0, paragraphs=False):
    lefts = MARGIN + LETTER * np.cumsum([0, *widths])
    heights = [PITCH * (max(cell.count("\n") for cell in entry) + 1 + padding) for entry in entries]
    above = 7 * PITCH * paragraphs
    tops = MARGIN + above + np.cumsum([0, *heights])
    picture = Image.new("L", (lefts[-1] + MARGIN, int(tops[-1] + above + MARGIN)), 235)
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(2 * LETTER)

    def write(text, x, y):
        pen.text((x + rng.uniform(0.3, 1.3) * LETTER, y + rng.gauss(0, 0.06 * PITCH)), text, 40, font, "lm")

    for entry, top, height in zip(entries, tops, heights, strict=False):
        for cell, left in zip(entry, lefts, strict=False):
            lines = cell.split("\n")
            start = top + ((height - PITCH * len(lines)) / 2 if centred else 0)
            for number, line in enumerate(lines):
                write(line, left, start + PITCH * (number + 0.5))
    for start in (MARGIN, tops[-1] + PITCH) * paragraphs:
        for number in range(6):
            write(_prose(rng, sum(widths) if number < 5 else 30), MARGIN, start + PITCH * (number + 0.5))
    for x in lefts * is_ruled:
        pen.line([(x, tops[0]), (x, tops[-1])], 120)
    for y in tops * is_ruled:
        pen.line([(lefts[0], y), (lefts[-1], y)], 160)
    return picture, tops


def _warp(rng, size):
    """A turn of up to 3 degrees, and perspective."""
    corners = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]]) * np.float32(size)
    turned = cv2.transform(corners[None], cv2.getRotationMatrix2D(tuple(corners[2] / 2), rng.uniform(-3, 3), 1))[0]
    return cv2.getPerspectiveTransform(
        corners, turned + np.float32([[rng.gauss(0, 12) for _ in "xy"] for _ in corners])
    )


def _entry_finder(unwarp, tops):
    def entry_at(x, y):
        entry = int(tops.searchsorted(cv2.perspectiveTransform(np.float32([[[x, y]]]), unwarp)[0, 0, 1]))
        return entry if 0 < entry < len(tops) else None

    return entry_at
