import json
import zipfile

import pytest

import inkgrep
from inkgrep.errors import ModelError
from inkgrep.model import CONFIG, ENCODER, RUNNING_FILES, write_model
from tests.samples import LETTER, assert_on, true_boxes

FILES = {name: inkgrep.Model().read(name) for name in RUNNING_FILES}


def config(**changes):
    return {CONFIG: json.dumps(inkgrep.Model().config | changes).encode()}


def test_one_file_is_the_same_model_as_its_folder_and_may_then_go(tmp_path, index_of):
    model = write_model(tmp_path / "one.model", FILES)
    assert model.name == inkgrep.Model().name
    index = index_of(LETTER, model=model)
    model.path.unlink()
    assert_on(index.search(index.search("harbour")[0].crop(), limit=2), true_boxes("harbour"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({CONFIG: b"[1"}, "model.json is damaged"),
        ({CONFIG: b'{"format": 1}'}, "lacks"),
        (config(calibration={"word": [1.5]}), "broken calibration"),
        (config(format=99), "later inkgrep"),
        (config(symbols=["", " "]), "does not fit"),
        ({ENCODER: b"\x80\x04pickle"}, "damaged"),
    ],
)
def test_a_bad_model_is_refused_before_any_index_is_made(tmp_path, change, cause):
    with pytest.raises(ModelError, match=cause):
        inkgrep.Index(tmp_path / "index").add(LETTER, model=write_model(tmp_path / "bad", FILES | change))
    assert not (tmp_path / "index").exists()


def test_other_files_are_no_models(tmp_path):
    zipfile.ZipFile(tmp_path / "empty.zip", "w").close()
    for path, cause in ((LETTER, "not a zip"), (tmp_path / "empty.zip", "no model.json"), (tmp_path / "x", "no such")):
        with pytest.raises(ModelError, match=cause):
            inkgrep.Index(tmp_path / "index").add(LETTER, model=inkgrep.Model(path))
