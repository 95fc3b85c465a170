"""Telling names and places from other words that have a capital, as nouns do in German and in old English."""

import functools

from inkgrep.language.lexicon import NOWHERE, PROBABILITIES, SPELT, Lexicon, labels_of, lexicons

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
    if len(word) < SHORTEST or not word.isalpha() or determined > MOST_DETERMINED:
        return False
    if language is None or not word.isascii():
        return True
    return not _entry(lexicons()[language], word)[1]


@functools.lru_cache(maxsize=16_384)
def common_frequency(word: str) -> float:
    """A folded word's highest share of any language's text as a word that is not only a name. Mostly 0."""
    if not set(word) <= set(SPELT):
        return 0.0
    entries = (_entry(lexicon, word) for lexicon in lexicons().values())
    return max((frequency for frequency, is_common in entries if is_common or len(word) < SHORTEST), default=0.0)


def _entry(lexicon: Lexicon, word: str) -> tuple[float, bool]:
    """A word's frequency, and whether it is written in small letters too."""
    if (node := lexicon.words.find(labels_of(word))) == NOWHERE:
        return 0.0, False
    return float(PROBABILITIES[lexicon.words.word_costs[node]]), bool(lexicon.is_common[node])
