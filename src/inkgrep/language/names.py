"""Telling names and places from other words that have a capital, as nouns do in German and in old English."""

import numpy as np

from inkgrep.language.lexicon import SPELT, lexicons

DETERMINERS = {
    language: frozenset(words.split())
    for language, words in {
        "en": "the a an this these those my your his her our their any every each some no",
        "fr": "le la les l un une des du au aux ce cet cette ces mon ma mes son sa ses notre votre leur leurs",
        "de": "der die das den dem des ein eine einen einem einer eines im am zum zur vom dieser diese dieses diesem"
        " diesen mein meine sein seine seiner seinen ihre ihrer ihren keine",
        "nl": "het een deze dit die dat mijn zijn haar hun onze",
        "it": "il lo la le gli un una uno del della al alla nel nella questo questa",
        "es": "el los las un una al este esta su sus",
        "pt": "o os as um uma ao este esta seu sua",
    }.items()
}
SHORTEST = 3
# A name follows a determiner at most this often: "der Müller" is written too.
MOST_DETERMINED = 0.2


def may_be_name(word: str, language: str | None, determined: float) -> bool:
    """For a folded word that mostly has a capital, and follows a determiner that share of the time."""
    from inkgrep.language.beam_search import NOWHERE, word_id  # It loads numba.

    if len(word) < SHORTEST or not word.isalpha() or determined > MOST_DETERMINED:
        return False
    if language is None or not word.isascii():
        return True
    lexicon = lexicons()[language]
    node = word_id(lexicon.words, np.array([SPELT.index(letter) + 2 for letter in word]))
    return bool(node == NOWHERE or not lexicon.is_common[node])
