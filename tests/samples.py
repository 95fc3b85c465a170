"""The pages that the project drew, their true word boxes, and ways to compare hits with them."""

import json
import string
from pathlib import Path

import numpy as np
from lxml import etree
from PIL import Image

import inkgrep
from inkgrep.language.text import leftward
from inkgrep.model import RUNNING_FILES, Model, write_model
from inkgrep.scans.truth import read_truth

SAMPLES = Path(inkgrep.__file__).with_name("samples")
LETTER, REGISTER, DIARY = (SAMPLES / f"{name}.jpg" for name in ("letter", "register", "diary"))


def picture(path=LETTER):
    with Image.open(path) as image:
        return image.convert("RGB")


def true_boxes(word, scan=LETTER):
    boxes = []
    for element in etree.parse(scan.with_suffix(".xml")).iter("{*}Word"):
        if element.findtext("{*}TextEquiv/{*}Unicode").strip(".,").lower() == word:
            points = np.array([p.split(",") for p in element.find("{*}Coords").get("points").split()], int)
            boxes.append((*points.min(0).tolist(), *np.ptp(points, axis=0).tolist()))
    return boxes


def overlap(a, b):
    """Intersection over union."""
    width, height = (max(0, min(a[k] + a[k + 2], b[k] + b[k + 2]) - max(a[k], b[k])) for k in (0, 1))
    return width * height / (a[2] * a[3] + b[2] * b[3] - width * height)


def assert_on(hits, boxes, least=0.5):
    """The hits are those boxes, no more and no fewer."""
    assert len(hits) == len(boxes) > 0
    for box in boxes:
        assert max(overlap(hit.box, box) for hit in hits) >= least


def like(scan, box):
    return f'like:"{scan}"@{",".join(map(str, box))}'


def texts(hits):
    return sorted(hit.text for hit in hits)


def hebrew(text):
    """What Latin writing says if each letter is taken for a Hebrew one, and the line is read from the right."""
    letters = dict(zip(string.ascii_letters, [chr(0x5D0 + k) for k in range(26)] * 2, strict=True))
    return leftward("".join(letters.get(c, c) for c in text)[::-1])


def true_lines(scan=LETTER):
    """The picture and the text of each line."""
    page = picture(scan)
    return [
        (page.crop((*line.outline.min(0).tolist(), *line.outline.max(0).tolist())), line.text)
        for line in read_truth(scan.with_suffix(".xml"), page.size)
    ]


def changed_model(path, **config):
    files = {name: Model().read(name) for name in RUNNING_FILES}
    return write_model(path, files | {"model.json": json.dumps(Model().config | config).encode()})
