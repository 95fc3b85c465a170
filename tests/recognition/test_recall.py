import numpy as np
from PIL import Image, ImageOps

from inkgrep import Model
from inkgrep.lines.pyramid import Pyramid
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.recall import estimated_recall
from inkgrep.recognition.recogniser import recogniser_of
from tests.samples import picture


def test_a_clear_page_is_searchable_and_mirror_writing_or_a_blank_page_is_not():
    recogniser, clear = recogniser_of(Model()), picture().convert("L")
    pages = [Pyramid(np.asarray(each)) for each in (clear, ImageOps.mirror(clear), Image.new("L", (400, 400), 230))]
    arrays = PageArrays.join([recogniser.read(page, recogniser.detector.find(page)) for page in pages])
    legible, mirrored, blank = estimated_recall(Model(), arrays)
    assert legible > 0.9 and mirrored < 0.6 and blank == 0
