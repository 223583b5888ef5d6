"""Cuts an utterance into words, and reduces each word to the form that a model reads.

There are three grains, and a trained model depends on the one that it read:

    tokenize             Ana's | 1,821.6km                         for most models
    pieces               Ana | ' | s | 1 | , | 821 | . | 6 | km    for models that point at values
    table_word_offsets   Ana | ' | s | 1,821.6 | km                for questions about a table
"""

import dataclasses
import functools
import itertools
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence

import snowballstemmer

# Where a run of words or of characters starts, and where it stops, as for a slice.
Extent = tuple[int, int]

# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han: scripts that put no spaces between words.
UNSPACED = (
    "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)


def _ranges_of_marks() -> Iterator[str]:
    """Yields the combining marks as ranges, which a pattern compiles far faster than a list."""
    # Between these two stretches lie Han and the like, and after the second Hangul and private use.
    codes = itertools.chain(range(0x300, 0x3400), range(0xA000, 0xAC00), range(0xFB00, 0xFE30))
    for is_mark, run in itertools.groupby(
        map(chr, codes), lambda character: unicodedata.category(character)[0] == "M"
    ):
        if is_mark:
            marks = list(run)
            yield f"{marks[0]}-{marks[-1]}"


# `\w` leaves out combining marks and joiners, without which Hindi or Persian words fall apart.
_MARKS = "\u200c\u200d" + "".join(_ranges_of_marks())
_FINAL_MARKS = frozenset(".?!。？！؟")
_LETTER = rf"(?:[^\W{UNSPACED}][{_MARKS}]*)"
_WORD = re.compile(
    rf"""
      (?i:[a-z]\.){{2,}}(?!{_LETTER})               # u.s., p.m.
    | (?i:st|mt|ft|dr|mr|mrs|ms|jr|vs)\.
    | (?<!\S)['’](?i:s)(?!\S)                       # what 's
    | (?:(?<!\S)-(?=\d))? {_LETTER}+
      (?: (?: ['’./@&]                              # i'd, 2.5, ap/57
            | (?<=\d)[:,](?=\d)                     # 5:30, 1,000
            | -(?=\d)                               # 2031-04-09, b-52
          ) {_LETTER}+ )*
    | [^\s\u200b\ufeff][{_MARKS}]*
    """,
    re.VERBOSE,
)
_PIECE = re.compile(rf"\s*(?:\d+|(?:(?![\d_]){_LETTER})+|\S[{_MARKS}]*)")
# This matches the `_shape` of each character: a letter, a mark, a digit or a space.
_TABLE_WORD = re.compile(r"a[am]*|(?:0{1,3}(?:,000)+(?!0)|0+)(?:\.0+)?|[^ ]m*")
_NO_SPACE = re.compile(
    rf" (?=- |[,.;:!?%)\]])|(?<= [-(\[$#]) |(?<=^[(\[$#]) |(?<=[{UNSPACED}]) | (?=[{UNSPACED}])"
)


@dataclasses.dataclass(frozen=True)
class Span:
    """A value in the user's own words: `text` is `utterance[start:end]`."""

    role: str
    text: str
    start: int
    end: int


class Words(tuple[str, ...]):
    """Words as `tokenize` cuts them, which remember the characters that they were cut from.

    Attributes:
        text: The utterance. If none is given, it is the words with the usual spacing.

    >>> Words(["to", "St.", "Ives"], "to St.  Ives?").said((1, 3))
    'St.  Ives'
    """

    text: str

    def __new__(cls, words: Sequence[str], text: str = "") -> "Words":
        if isinstance(words, Words):
            return words
        self = super().__new__(cls, words)
        self.text = text or join(words)
        return self

    @classmethod
    def of(cls, utterance: str) -> "Words":
        """Tokenises an utterance."""
        return cls(tokenize(utterance), utterance)

    @functools.cached_property
    def offsets(self) -> tuple[Extent, ...]:
        """Where each word starts and ends in `text`."""
        return tuple(_offsets(self, self.text))

    def characters(self, span: Extent) -> Extent:
        """Returns where a run of words starts and ends in `text`."""
        return self.offsets[span[0]][0], self.offsets[span[1] - 1][1]

    def said(self, span: Extent) -> str:
        """Returns a run of words exactly as it was typed."""
        return self.text[slice(*self.characters(span))]


def tokenize(utterance: str) -> list[str]:
    """Returns the words and punctuation marks, as typed. Unspaced scripts fall to characters.

    >>> tokenize("I'd leave St. Ives at 5:30, please.")
    ["I'd", 'leave', 'St.', 'Ives', 'at', '5:30', ',', 'please', '.']
    """
    return _WORD.findall(unicodedata.normalize("NFC", utterance))


def join(words: Sequence[str]) -> str:
    """Undoes `tokenize`, for text with the usual spacing around punctuation."""
    return _NO_SPACE.sub("", " ".join(words))


def pieces(utterance: str) -> list[str]:
    """Cuts wherever a value could start or end. Each piece keeps the spaces before it.

    >>> pieces("Wake Ana's son at  7am")
    ['Wake', ' Ana', "'", 's', ' son', ' at', '  7', 'am']
    """
    return _PIECE.findall(utterance.rstrip())


@functools.lru_cache(maxsize=1 << 16)
def folded(piece: str) -> str:
    """Returns the word that a model reads for one of `pieces`."""
    return unicodedata.normalize("NFC", piece.strip()).lower().replace("’", "'")


def name_words(name: str) -> list[str]:
    """Returns the lower-case words of an identifier, or of any other text.

    >>> name_words("getHVACMode"), name_words("SL:DATE_TIME")
    (['get', 'hvac', 'mode'], ['sl', 'date', 'time'])
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return [word for word in map(folded, pieces(spaced)) if word[0].isalnum()]


def table_word_offsets(text: str) -> list[Extent]:
    """Returns where each run of letters, each number and each other character starts and ends.

    >>> table_word_offsets("1,821.6km")
    [(0, 7), (7, 9)]
    """
    return [match.span() for match in _TABLE_WORD.finditer("".join(map(_shape, text)))]


def find_phrase(phrase: Sequence[object], words: Sequence[object]) -> list[Extent]:
    """Returns each run of words that equals the phrase, from left to right. An empty one has none.

    >>> find_phrase(["new", "york"], ["new", "york", "in", "new", "york"])
    [(0, 2), (3, 5)]
    """
    if not phrase:
        return []
    phrase, words = tuple(phrase), tuple(words)
    runs = ((start, start + len(phrase)) for start in range(len(words)))
    return [(start, end) for start, end in runs if words[start:end] == phrase]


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


def _offsets(words: Sequence[str], text: str) -> Iterator[Extent]:
    """Words have their accents composed, so both sides are compared with accents taken apart."""
    decomposed, end = _decomposed(text), 0
    has_accents = len(decomposed) != len(text)
    # Where each character of `text` starts in `decomposed`.
    starts = [0, *itertools.accumulate(len(_decomposed(c)) for c in text)] if has_accents else []
    for word in map(_decomposed, words):
        start = max(decomposed.find(word, end), end)
        end = start + len(word)
        if has_accents:
            yield bisect_left(starts, start), bisect_left(starts, end)
        else:
            yield start, end


def _decomposed(text: str) -> str:
    return unicodedata.normalize("NFD", text)


@functools.cache
def _shape(character: str) -> str:
    category = unicodedata.category(character)
    if category[0] == "M" or character in "\u200c\u200d":
        return "m"
    if category[0] == "Z" or category in ("Cc", "Cf"):
        return " "
    if category[0] == "L" and not re.match(f"[{UNSPACED}]", character):
        return "a"
    if category == "Nd":
        return "0"
    return character if character in ".," else "x"


@functools.lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    stem = snowballstemmer.stemmer("english").stemWord(word.lower())  # Threads cannot share one.
    # Snowball needs lower case, which is a separate choice here.
    return "".join(old if old.lower() == new else new for old, new in zip(word, stem, strict=False))
