import numpy as np
import pytest
from PIL import Image

from inkgrep import Example, InkgrepError
from inkgrep.lines.layouts import OneWord
from tests.samples import LETTER, assert_on, like, overlap, picture, true_boxes

BOXES = true_boxes("harbour")
X, Y, WIDTH, HEIGHT = BOXES[0]


def cut(box, margin=8):
    return picture().crop((box[0] - margin, box[1] - margin, box[0] + box[2] + margin, box[1] + box[3] + margin))


def best(index, query, count=2, **options):
    return index.search(query, within="letter.jpg", min_score=0, limit=count, **options)


@pytest.mark.parametrize("method", [None, "siamese", "letters", "phoc"])
def test_each_method_finds_the_word_again(method, index):
    assert_on(best(index, like(LETTER, BOXES[0]), method=method), BOXES)


@pytest.mark.parametrize("box", [(X - 30, Y - 25, WIDTH + 60, HEIGHT + 50), (X + 6, Y + 14, WIDTH - 12, HEIGHT - 16)])
def test_a_loose_or_tight_selection_snaps_to_the_word(box, index):
    assert overlap(index.snap(Example(LETTER, box)), BOXES[0]) > 0.6
    assert_on(best(index, like(LETTER, box)), BOXES)


@pytest.mark.parametrize("zoom", [0.5, 1, 3])
def test_a_crop_of_any_size(zoom, index, tmp_path):
    crop = cut(BOXES[0])
    crop.resize([int(side * zoom) for side in crop.size], Image.Resampling.LANCZOS).save(tmp_path / "my crop.png")
    assert_on(best(index, f'like:"{tmp_path / "my crop.png"}"'), BOXES)


def test_a_hit_an_image_or_a_box_on_a_page_outside_the_index(index, tmp_path):
    picture().reduce(2).save(tmp_path / "a.pdf", save_all=True, append_images=[picture()])
    for example in (
        index.search("harbour", within="letter.jpg")[0],
        cut(BOXES[0]),
        Example(tmp_path / "a.pdf", BOXES[0], 2),
    ):
        assert_on(best(index, example), BOXES)


def test_part_of_a_word_is_found_inside_words_and_read_by_their_vote(index):
    hits = index.search(next(hit for hit in index.search("*burg") if hit.text == "Hamburg"))
    inside = next(hit for hit in hits[:5] if hit.text == "Edinburgh")
    assert inside.match_box[2] < 0.6 * inside.box[2]
    assert hits.readings()[0][0] == "burg"
    assert 0.5 < sum(probability for _, probability in hits.readings()) < 1


def test_a_whole_word_prefers_whole_words(index):
    boxes = true_boxes("the")
    assert {hit.text.lower() for hit in best(index, like(LETTER, boxes[1]), len(boxes) - 1)} == {"the"}


def test_different_examples_are_all_found(index):
    timber = true_boxes("timber")
    assert_on(best(index, f"{like(LETTER, BOXES[0])} {like(LETTER, timber[0])}", 4), BOXES + timber)


def test_a_counter_example_pushes_its_likes_down(index):
    def score(query):
        return max((hit.score for hit in best(index, query, 50) if overlap(hit.box, they) > 0.4), default=0)

    (they,), example = true_boxes("they"), like(LETTER, true_boxes("the")[1])
    assert score(f"{example} -{like(LETTER, they)}") < score(example) / 2


def test_text_narrows_a_picture_to_places_that_fit_both(index):
    example = next(hit for hit in index.search("*burg") if hit.text == "Hamburg")
    assert [hit.text for hit in index.search("edin*", like=[example], min_score=0.1)] == ["Edinburgh"]


def test_ready_cut_words(tmp_path, index_of):
    for word in ("harbour", "timber", "orders", "newspapers"):
        for number, box in enumerate(true_boxes(word)):
            cut(box).save(tmp_path / f"{word}{number}.png")
    index = index_of(tmp_path, layout=OneWord())
    assert {hit.page.stem for hit in index.search("timber", min_score=0.5)} == {"timber0", "timber1"}
    assert {hit.page.stem for hit in index.search(tmp_path / "harbour0.png", limit=2)} == {"harbour0", "harbour1"}


@pytest.mark.parametrize(
    ("example", "message"),
    [
        (Example(LETTER, (5000, 0, 10, 10)), "covers nothing"),
        (Example(LETTER, (0, 0, 40, 40)), "no writing"),
        (Example(LETTER, BOXES[0], 7), "no page 7"),
        (Example("nowhere.png"), "nowhere.png"),
        (Example(Image.fromarray(np.zeros((3000, 3000), np.uint8))), "give a box"),
    ],
)
def test_bad_examples_say_what_is_wrong(example, message, index):
    with pytest.raises(InkgrepError, match=message):
        index.search(example)


def test_the_example_itself_is_the_first_hit_and_a_certain_one(index):
    for hit in [*index.search("the", limit=4), *index.search("*ou*", limit=4)]:
        first, second = index.search(hit, limit=2, min_score=0)
        assert (first.page, first.score, second.score < 1) == (hit.page, 1, True)
        assert overlap(first.match_box, hit.match_box) > 0.5


def test_half_of_a_short_word_is_a_letter(index):
    x, y, width, height = true_boxes("of")[0]
    assert index.snap(Example(LETTER, (x + 2 * width // 3, y, width // 3, height)))[2] < 0.7 * width
