"""A question as words, of which some say values and some ask for operators."""

import dataclasses
import datetime
import functools
import itertools
from collections.abc import Collection, Mapping, Sequence

from data_pipeline import text
from data_pipeline.text import Extent
from data_pipeline.values import cues, query_words
from data_pipeline.values.periods import Period

# An operator's words are at most this far before its value.
_REACH = 5


@functools.cache
def stems_of(name: str) -> frozenset[str]:
    """Returns the stems of the words in the name of a table or a column."""
    return frozenset(map(cues.key, text.name_words(name)))


@dataclasses.dataclass(frozen=True)
class SaidValue:
    """All that one run of words may stand for. "2031" is a number, a period and perhaps a cell.

    Attributes:
        cells: The cells that it says in each column. There are several for "Peru or Chile".
        match: How it says them: "exact", "near" or "partial".
        numbers: One number, a list of them, or the two ends of a range.
        is_range: Whether the numbers are a range.
        conversions: The numbers in other units, such as "minutes" for "2 hours".
        period: The days that it says.
        is_age: Whether the period is the day of birth, for an age that the words give.
        is_name: Whether it is surely a name, though it is spelled as an ordinary word.
        text: The words as typed, if they may be a part of some text.
        pattern: "contains", "starts" or "ends", if other words say that they are such a part.
        holders: The columns that have a cell with these words in it.
    """

    cells: Mapping[str, tuple[str, ...]] = dataclasses.field(default_factory=dict)
    match: str = "exact"
    numbers: tuple[int | float, ...] = ()
    is_range: bool = False
    conversions: Mapping[str, tuple[int | float, ...]] = dataclasses.field(default_factory=dict)
    period: Period | None = None
    is_age: bool = False
    is_name: bool = False
    text: str = ""
    pattern: str = ""
    holders: tuple[str, ...] = ()

    @property
    def kind(self) -> str:
        return "period" if self.period else "number" if self.numbers else "text"


@dataclasses.dataclass(frozen=True)
class QuestionWord:
    """A word, a fixed phrase such as "how many", or a whole value.

    Attributes:
        span: The positions of its `text.pieces`.
        text: Its words in lower case.
        value: What it may stand for, if it may be a value.
    """

    span: Extent
    text: str
    value: SaidValue | None = None

    @functools.cached_property
    def plain(self) -> str:
        """Its text, or nothing for a value that cannot also be an ordinary word, as "open" can."""
        value = self.value
        if value and (value.period or value.pattern or value.is_name or not self.text.isalpha()):
            return ""
        return self.text

    @functools.cached_property
    def key(self) -> str:
        """What its forms share: its stems, or the kind of its value."""
        if self.value and not self.plain:
            return f"<{self.value.kind}>"
        return " ".join(map(cues.key, self.plain.split()))

    @functools.cached_property
    def senses(self) -> frozenset[str]:
        return query_words.senses(self.plain)

    @functools.cached_property
    def all_senses(self) -> frozenset[str]:
        return self.senses | query_words.weak_senses(self.plain)

    @functools.cached_property
    def is_filler(self) -> bool:
        return query_words.is_filler(self.plain)


@dataclasses.dataclass(frozen=True)
class ReadQuestion:
    """A question's pieces, its words, and the day on which it was asked."""

    pieces: Sequence[str]
    words: Sequence[QuestionWord]
    today: datetime.date | None = None

    @functools.cached_property
    def values(self) -> dict[int, SaidValue]:
        """The values, by the positions of their words."""
        return {at: word.value for at, word in enumerate(self.words) if word.value}

    @functools.cached_property
    def enumerates(self) -> bool:
        """Whether a word such as "and" stands outside its values."""
        return any(word.text in query_words.ADDING for word in self.words)

    @functools.cached_property
    def lists_extremes(self) -> bool:
        """Whether it asks for two ends at once, as "the lowest and highest fare" does."""
        texts = [word.text for word in self.words]
        ends = [at for at, word in enumerate(self.words) if word.senses & query_words.EXTREMES]
        return any(query_words.lists(texts[a + 1 : b]) for a, b in itertools.pairwise(ends))

    @functools.cached_property
    def senses(self) -> frozenset[str]:
        return frozenset(sense for word in self.words for sense in word.senses)

    @functools.cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(stem for word in self.words for stem in word.key.split())

    @functools.cached_property
    def topics(self) -> frozenset[str]:
        """Its stems, and those of what any words but its superlatives are about."""
        previous = ["", *(word.text for word in self.words)]
        plain = (
            word.plain
            for word, before in zip(self.words, previous, strict=False)
            if word.senses.isdisjoint(query_words.EXTREMES) and before not in ("most", "least")
        )
        return self.stems.union(*map(query_words.subjects, plain))

    @functools.cached_property
    def denied_stems(self) -> frozenset[str]:
        """The stems of the nouns that it only denies, as "trips" in "ships with no late trips"."""
        denied, others, is_denying = set[str](), set[str](), False
        for word in self.words:
            if word.senses:
                is_denying = word.senses >= {"not", "absent"}
            elif not (word.is_filler or word.value):
                (denied if is_denying else others).add(word.key)
                is_denying = False
        return frozenset(denied - others)

    @functools.cached_property
    def denials(self) -> list[int]:
        """The positions of the words that may deny that rows exist. The "un" of "unpaid" cannot."""
        return [
            at
            for at, (word, following) in enumerate(itertools.pairwise(self.words))
            if "absent" in word.all_senses and word.span != following.span
        ]

    @functools.cached_property
    def noun_before_a_superlative(self) -> str:
        """The key of "ship" in "what ship has the most seats", if no other noun comes before."""
        ends = (at for at, word in enumerate(self.words) if word.senses & query_words.EXTREMES)
        before = self.words[: next(ends, 0)]
        nouns = (word.key for word in before if not (word.is_filler or word.senses or word.value))
        return next(nouns, "")

    @functools.cached_property
    def head_noun(self) -> int | None:
        """The position of the noun that it asks for, as "ship" in "the highest rated ship".

        That is "fare" in "the highest ship fare". There is none after "how", "total" or "for".
        """
        words = self.words
        if any(word.text.startswith("how") for word in words):
            return None
        for at, word in enumerate(words):
            is_ranking = bool(word.senses & query_words.EXTREMES)
            is_measuring = word.senses & {"count", "sum", "average"} and not is_ranking
            if is_measuring or word.text in query_words.PREPOSITIONS:
                return None
            if word.is_filler or word.senses or (word.value and not word.value.cells):
                continue
            is_repeated = at + 1 < len(words) and words[at + 1].text in query_words.EMPTY_NOUNS
            last = at + 1 if is_repeated else at
            if last + 1 == len(words) or self._is_restricted(last):
                return at
            if words[at + 1].is_filler or words[at + 1].senses:
                return None
        return None

    @functools.cached_property
    def opening(self) -> str:
        """Its first word, or "which" for any word that asks for a row by its name."""
        first = self.words[0].text if self.words else ""
        return "which" if first in query_words.ASKING_WHICH else first

    def typed(self, at: int) -> str:
        """Returns a word as it was typed."""
        return "".join(self.pieces[slice(*self.words[at].span)]).strip()

    def noun_before(self, at: int) -> str:
        """Returns the key of the last word before a position that is no filler and no operator."""
        before = reversed(self.words[:at])
        return next((word.key for word in before if not (word.is_filler or word.senses)), "")

    def is_a_row_of(self, at: int, table: str) -> bool:
        """Returns whether a word names a table, or is a cell in it as "tanker" is in `ships`."""
        word = self.words[at]
        columns = word.value.cells if word.value else ()
        return word.key in stems_of(table) or any(c.startswith(f"{table}.") for c in columns)

    def is_possessive(self, at: int) -> bool:
        """Returns whether an apostrophe follows a word, as in "Ana's"."""
        end = self.words[at].span[1]
        return "".join(self.pieces[end : end + 1]) in ("'", "’")

    def comparison(self, at: int, senses: Sequence[str], reach: int = 3) -> str | None:
        """Returns which of some senses a value has beside it, as 5 has ">=" in "5 or more"."""
        following = [w for w in self.words[at + 1 : at + 3] if query_words.follows_a_value(w.text)]
        preceding = [w for w in self._before(at)[:reach] if not query_words.follows_a_value(w.text)]
        for word in (*following, *preceding):
            # The "by" of "by city in May" is too far to mean "until".
            said = (
                word.senses
                if word.is_filler and word is not self.words[at - 1]
                else word.all_senses
            )
            if sense := next((sense for sense in senses if sense in said), None):
                return sense
        return None

    def negation(self, at: int) -> str | None:
        """Returns how a value is negated, if a word since the value before it may do that.

        It is "strong" in "not in Peru", "far" in "not living in Peru", and "weak" in "no trips to
        Peru", where the word may be about something else.
        """
        before = self._before(at)
        for distance, word in enumerate(before):
            between = [
                other for other in before[:distance] if not (other.is_filler or other.senses)
            ]
            if "not" in word.senses and not (between and before[distance - 1].span == word.span):
                return "weak" if "absent" in word.senses else "far" if between else "strong"
        return None

    def is_one_phrase(self, first: int, second: int) -> bool:
        """Returns whether no word such as "but" stands between two words, in either order."""
        between = self.words[min(first, second) : max(first, second)]
        return query_words.CONJUNCTIONS.isdisjoint(word.text for word in between)

    def follows(self, at: int, senses: Collection[str]) -> bool:
        """Returns whether a word with one of some senses comes shortly before a value."""
        return any(not word.senses.isdisjoint(senses) for word in self._before(at))

    def _is_restricted(self, at: int) -> bool:
        """Returns whether a noun is as in "ships with …" or "ships sailing to Peru"."""
        following, *others = self.words[at + 1 :]
        if following.text in query_words.RESTRICTING or following.senses & query_words.INEQUALITIES:
            return True
        is_compared = bool(others and others[0].senses & query_words.INEQUALITIES)
        return (
            (is_compared or query_words.looks_like_a_verb(following.plain))
            and not query_words.may_modify(self.words[at].text, following.text)
            and not all(word.is_filler for word in others)
        )

    def _before(self, at: int) -> list[QuestionWord]:
        """Returns the words before a value, from the nearest back to another value."""
        words = []
        for word in reversed(self.words[max(at - _REACH, 0) : at]):
            if word.value and word.value.match != "partial":
                break
            words.append(word)
        return words
