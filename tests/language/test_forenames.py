import pytest

from inkgrep.errors import QueryError
from inkgrep.language.forenames import Attestation, forenames


def forms(word, folder=None):
    return {form.letters: form.attestation for form in forenames(folder).forms(word)}


@pytest.mark.parametrize(
    ("word", "form", "attestation"),
    [
        ("johann", "hans", Attestation.LISTED),
        ("wm", "guillaume", Attestation.LISTED),
        ("francois", "franz", Attestation.LISTED),
        ("peter", "petri", Attestation.DERIVED),
        ("barbara", "barbar", None),
        ("leonard", "leon", Attestation.DERIVED),
        ("gilbert", "gilbt", Attestation.DERIVED),
        ("regiment", "regt", Attestation.GUESSED),
        ("regiment", "rt", None),
        ("regiment", "reg", None),
        ("jean", "jean", None),
    ],
)
def test_forms_are_listed_or_derived(word, form, attestation):
    assert forms(word).get(form) == attestation


def test_only_listed_names_can_be_different():
    names = forenames()
    assert [names.are_different("louis", other) for other in ("louise", "ludwig", "louys")] == [True, False, False]


@pytest.mark.parametrize(
    "content", ["John, Iván\n", "\ufeff# mine\r\n\r\nJOHN;Ivan;;\r\n", 'sep=,\n"John","Ivan"', "John\tIvan # Russian"]
)
def test_a_user_s_list_as_it_may_be_saved(content, tmp_path):
    (tmp_path / "names.txt").write_bytes(content.encode())
    assert forms("john", tmp_path).keys() - forms("john").keys() == {"ivan"}


@pytest.mark.parametrize(("content", "message"), [(b"a, b\nJohn Ivan", "line 2"), (b"Iv\xe1n, John", "UTF-8")])
def test_a_bad_list_is_refused(content, message, tmp_path):
    (tmp_path / "names.txt").write_bytes(content)
    with pytest.raises(QueryError, match=message):
        forenames(tmp_path)
