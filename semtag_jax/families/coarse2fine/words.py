"""Cuts questions and headers into words, finely enough to find any value as a run of them."""

import difflib
import functools
import itertools
import unicodedata
from collections.abc import Sequence

from data_pipeline.formalisms.literals import unquote
from data_pipeline.formalisms.table_sql import Condition, column_token
from data_pipeline.text import find_phrase, table_word_offsets

_MAX_CHOICES = 4
_STEM_LENGTH = 4  # "losses" says the column "Loss".


def normalize(word: str) -> str:
    """Returns the form that a model reads."""
    return unicodedata.normalize("NFKD", word).lower().strip()


def words(text: str) -> tuple[str, ...]:
    """Returns the normalised words.

    >>> words("Io's 1,821.6km (1610-11)")
    ('io', "'", 's', '1,821.6', 'km', '(', '1610', '-', '11', ')')
    """
    return tuple(normalize(text[start:end]) for start, end in table_word_offsets(text))


@functools.lru_cache(maxsize=1 << 16)
def header_words(token: str) -> tuple[str, ...]:
    """Returns the words of a column, given as its token. There is always at least one."""
    return words(normalize(unquote(token)).replace("_", " ")) or ("column",)


class Question:
    """A question's words, and their places in its text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.spans = table_word_offsets(text)
        self.words = tuple(normalize(text[start:end]) for start, end in self.spans)

    def locate(self, conditions: Sequence[Condition]) -> list[range]:
        """Returns the positions of each value's words, apart from each other if they can be."""
        places: list[range] = []
        # In groups, so that the number of combinations stays small for any query.
        for start in range(0, len(conditions), _MAX_CHOICES):
            choices = map(self._choices, conditions[start : start + _MAX_CHOICES])
            places += (place for _, place in min(itertools.product(*choices), key=_total_cost))
        return places

    def _choices(self, condition: Condition) -> list[tuple[float, range]]:
        """Returns (cost, positions) of the likeliest runs of words that say a condition's value."""
        value = words(condition.value)
        runs = [range(*span) for span in find_phrase(value, self.words)]
        if len(runs) < 2:
            return [(0, runs[0] if runs else self._closest(condition.value, len(value)))]
        # A value spelled otherwise would come out wrong, so such a place is the last resort.
        runs = [run for run in runs if self._piece(run) == condition.value.lower()] or runs
        costs = [(self._cost(run, condition.column), run) for run in runs]
        return sorted(costs, key=lambda choice: choice[0])[:_MAX_CHOICES]

    def _cost(self, run: range, column: str) -> float:
        """Returns how far a run of words is from the column's name in the question.

        A run costs more if it is only part of something like "3-1", or part of that name.
        """
        name = header_words(column_token(column))
        stems = {word[:_STEM_LENGTH] for word in name if word.isalnum()}
        distances: dict[str, float] = {}
        for position, word in enumerate(self.words):
            if (stem := word[:_STEM_LENGTH]) in stems and position not in run:
                # A name comes before its value more often than after it.
                distance = max(run.start - position, position - run[-1] + 0.5)
                distances[stem] = min(distance, distances.get(stem, distance))
        mean = sum(distances.values()) / max(len(distances), 1)
        return mean + len(self.words) * (self._is_joined(run) + self._is_in_name(run, name))

    def _is_joined(self, run: range) -> bool:
        """Returns whether the words are only a part of something like "3-1" or "1st"."""
        before = self.text[: self.spans[run.start][0]].rpartition(" ")[2]
        after = self.text[self.spans[run[-1]][1] :].partition(" ")[0]
        return any(map(str.isalnum, before + after))

    def _is_in_name(self, run: range, name: tuple[str, ...]) -> bool:
        starts = range(max(run.stop - len(name), 0), run.start + 1)
        return any(self.words[start : start + len(name)] == name for start in starts)

    def _closest(self, value: str, length: int) -> range:
        matcher = difflib.SequenceMatcher(b=value.lower(), autojunk=False)

        def similarity(run: range) -> float:
            matcher.set_seq1(self._piece(run))
            return matcher.ratio()

        count = len(self.words)
        runs = (
            range(start, min(start + size, count))
            for size in range(max(length - 2, 1), length + 3)
            for start in range(max(count - size, 0) + 1)
        )
        return max(runs, key=similarity)

    def _piece(self, run: range) -> str:
        return self.text[self.spans[run.start][0] : self.spans[run[-1]][1]].lower()


def _total_cost(choices: Sequence[tuple[float, range]]) -> tuple[int, float]:
    positions = [position for _, place in choices for position in place]
    return len(positions) - len(set(positions)), sum(cost for cost, _ in choices)
