"""Phrases as a lexicon compares them: by keys that ignore case, dots, possessives and plurals."""

import functools
import re
from collections.abc import Iterator, Mapping, Sequence

from data_pipeline.text import Extent, tokenize

_IGNORED = re.compile(r"['’]s$|[.,](?!\d)|['’]|(?<=[a-z]{2}[^\Ws])s$")
_BOUNDARY = re.compile(r"[_/]|(?<=.)-|-$|(?<=[a-z])(?=\d)|(?<=\d)(?=[a-z])")


@functools.lru_cache(maxsize=1 << 16)
def word_key(word: str) -> str:
    """Drops case, dots, possessives and plurals: "St." is "st", and "," is empty."""
    return " ".join(_BOUNDARY.sub(" ", _IGNORED.sub("", word.casefold())).split())


@functools.lru_cache(maxsize=1 << 16)
def phrase_key(phrase: str) -> str:
    """Returns the text under which the lexicon holds a phrase. A final `-`, as in `B-`, counts."""
    key = " ".join(filter(None, map(word_key, tokenize(phrase))))
    return f"{key} -" if key and phrase.endswith("-") else key


def spans(words: Sequence[str], longest: int) -> Iterator[tuple[Extent, str]]:
    """Yields each run of up to `longest` words with its key. Commas may lie inside, uncounted."""
    keys = [(position, key) for position, word in enumerate(words) if (key := word_key(word))]
    for first, (start, _) in enumerate(keys):
        phrase = ""
        for last, key in keys[first : first + longest]:
            phrase = f"{phrase} {key}" if phrase else key
            yield (start, last + 1), phrase


def synonyms_in(words: Sequence[str], synonyms: Mapping[str, str]) -> Iterator[tuple[Extent, str]]:
    """Yields each run of words or pieces that is one of the lower-cased phrases, and its value."""
    if not synonyms:
        return
    values = {"".join(phrase.split()): value for phrase, value in synonyms.items()}
    longest = max(map(len, values))
    for start in range(len(words)):
        phrase = ""
        for end in range(start + 1, min(start + longest, len(words)) + 1):
            phrase += words[end - 1].strip().lower()
            if phrase in values:
                yield (start, end), values[phrase]


def cuts(span: Extent, whole: Extent) -> bool:
    """Returns whether a span has some of the words of another, but not all."""
    return whole[0] < span[0] < whole[1] or whole[0] < span[1] < whole[1]
