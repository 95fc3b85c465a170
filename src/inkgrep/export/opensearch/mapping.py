"""The mapping: a document for each page, with its words as nested documents.

A word's readings are terms whose frequencies are their probabilities, and a scripted similarity makes those the scores.
"""

from itertools import chain
from typing import Any

from inkgrep.language.text import fold, is_letter, is_mark

# A probability is written with this many decimals. Without its point, it is the term's frequency.
DECIMALS = 4
# OpenSearch's own limits are 10,000 words to a page, which a map or a register may exceed, and 100 hits in it.
MOST_WORDS, MOST_HITS_IN_PAGE = 100_000, 1000
# Lucene's longest term is 32,766 bytes, and a character may take four.
LONGEST_KEYWORD = 8191
# The code points that queries are folded in: the alphabets from Latin to extended Greek, and the Latin ligatures.
FOLDED = (range(0x2000), range(0xFB00, 0xFB07))


def mapping() -> dict[str, Any]:
    """The body of the request that creates an index."""
    stored = {"index": False, "doc_values": False}
    keyword = {"type": "keyword", "ignore_above": LONGEST_KEYWORD}
    numbers, text = {"type": "integer", **stored}, {"type": "text", "index": False}
    readings = {
        "type": "text",
        "analyzer": "readings",
        "search_analyzer": "query",
        "similarity": "probability",
        "index_options": "freqs",
        "norms": False,
    }
    word = {"text": text, "line": numbers, "box": numbers, "continued": numbers, "readings": readings}
    analysis = {
        "char_filter": {
            "no_point": {"type": "mapping", "mappings": [". => "]},
            "fold": {"type": "mapping", "mappings": _folding_rules()},
        },
        "tokenizer": {"words": {"type": "pattern", "pattern": r"[^\p{L}\p{N}\p{M}]+"}},
        "analyzer": {
            "readings": {"char_filter": ["no_point"], "tokenizer": "whitespace", "filter": ["delimited_term_freq"]},
            "query": {"char_filter": ["fold"], "tokenizer": "words"},
        },
        "normalizer": {"folded": {"char_filter": ["fold"]}},
    }
    score = f"return query.boost * doc.freq / {10**DECIMALS}.0;"
    return {
        "mappings": {
            "date_detection": False,
            "dynamic_templates": [
                {"fields": {"path_match": "metadata.*", "mapping": keyword | {"normalizer": "folded"}}}
            ],
            "properties": {
                "page": keyword,
                "page_number": {"type": "integer"},
                "page_key": keyword,
                "page_size": numbers,
                "canvas": keyword,
                "manifest": keyword,
                "citation": text,
                "metadata": {"type": "object"},
                "years": {"type": "integer_range"},
                "lines": text,
                "words": {"type": "nested", "properties": word},
            },
        },
        "settings": {
            "index.mapping.nested_objects.limit": MOST_WORDS,
            "index.max_inner_result_window": MOST_HITS_IN_PAGE,
            "similarity": {"probability": {"type": "scripted", "script": {"source": score}}},
            "analysis": analysis,
        },
    }


def _folding_rules() -> list[str]:
    """`fold` as a table, since OpenSearch's own folding knows only Latin unless it has the ICU plugin."""
    characters = (each for each in map(chr, chain(*FOLDED)) if is_letter(each) or is_mark(each))
    folded = ((character, fold(character)) for character in characters)
    return [f"{old} => {new}" for old, new in folded if new != old and (not new or is_letter(new))]
