"""Cuts an utterance into words, and reduces each word to the form that a model reads."""

import dataclasses
import functools
import re
import unicodedata
from collections.abc import Callable

# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han: scripts that put no spaces between words.
UNSPACED = (
    "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)

# `\w` leaves out combining marks and joiners, without which Hindi or Persian words fall apart.
_MARKS = "\u200c\u200d" + "".join(
    mark for mark in map(chr, range(0x300, 0xFE30)) if unicodedata.category(mark)[0] == "M"
)
_FINAL_MARKS = frozenset(".?!。？！؟")
_LETTER = rf"(?:[^\W{UNSPACED}][{_MARKS}]*)"
_WORD = re.compile(
    rf"""
      (?:[a-z]\.){{2,}}(?!{_LETTER})                # u.s., p.m.
    | (?:st|mt|ft|dr|mr|mrs|ms|jr|vs)\.
    | (?<!\S)['’]s(?!\S)                            # what 's
    | (?:(?<!\S)-(?=\d))? {_LETTER}+
      (?: (?: ['’./@&]                              # i'd, 2.5, ap/57
            | (?<=\d)[:,](?=\d)                     # 5:30, 1,000
            | -(?=\d)                               # 2031-04-09, b-52
          ) {_LETTER}+ )*
    | [^\s\u200b\ufeff][{_MARKS}]*
    """,
    re.IGNORECASE | re.VERBOSE,
)
_PIECE = re.compile(rf"\s*(?:\d+|(?:(?![\d_]){_LETTER})+|\S[{_MARKS}]*)")


@dataclasses.dataclass(frozen=True)
class Span:
    """A value in the user's own words: `text` is `utterance[start:end]`."""

    role: str
    text: str
    start: int
    end: int


def tokenize(utterance: str) -> list[str]:
    """Returns the words and punctuation marks, as typed. Unspaced scripts fall to characters.

    >>> tokenize("I'd leave St. Ives at 5:30, please.")
    ["I'd", 'leave', 'St.', 'Ives', 'at', '5:30', ',', 'please', '.']
    """
    return _WORD.findall(unicodedata.normalize("NFC", utterance))


def pieces(utterance: str) -> list[str]:
    """Cuts wherever a value could start or end. Each piece keeps the spaces before it.

    >>> pieces("Wake Ana's son at  7am")
    ['Wake', ' Ana', "'", 's', ' son', ' at', '  7', 'am']
    """
    return _PIECE.findall(utterance.rstrip())


def folded(piece: str) -> str:
    """Returns the word that a model reads for one of `pieces`."""
    return unicodedata.normalize("NFC", piece.strip()).lower().replace("’", "'")


def without_final_marks(words: list[str]) -> list[str]:
    """People leave a final `?` out as often as not, so no model should lean on it."""
    end = len(words)
    while end and words[end - 1] in _FINAL_MARKS:
        end -= 1
    return words[:end]


def final_marks(utterance: str) -> str:
    """Returns the marks that end an utterance, without the full stop of an abbreviation.

    >>> final_marks("Really?!"), final_marks("at 7 p.m.")
    ('?!', '')
    """
    words = tokenize(utterance)
    return "".join(words[len(without_final_marks(words)) :])


def question_key(utterance: str) -> str:
    """Returns a text that ignores case, spacing and final marks, as a model does."""
    return " ".join(without_final_marks(tokenize(utterance.lower())))


@dataclasses.dataclass(frozen=True)
class Normalizer:
    """Lower-cases and stems a word. Only ASCII words are stemmed, by Snowball's English rules."""

    lowercase: bool = True
    stem: bool = True

    def __call__(self, word: str) -> str:
        word = word.replace("’", "'")
        if self.lowercase:
            word = word.lower()
        return _stem(word) if self.stem and word.isascii() else word


@functools.lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    stem = _snowball()(word)
    # Snowball lower-cases, which is a separate choice here.
    return "".join(old if old.lower() == new else new for old, new in zip(word, stem, strict=False))


@functools.cache
def _snowball() -> Callable[[str], str]:
    """Returns NLTK's stemmer, which made the corpora's stems. Snowball's own package gives others.

    NLTK is slow to import, so it is loaded only when a word is first stemmed.
    """
    from nltk.stem.snowball import EnglishStemmer

    return EnglishStemmer().stem
