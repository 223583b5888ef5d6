"""Decides by the words around them whether neighbouring numbers are one value.

"ten to six" is a time after "at" and a range after "from". Every text here is in lower case.
"""

import re
from typing import NamedTuple, Self

from data_pipeline.text import Words

_AT = frozenset({"at", "until", "till", "before", "after"})
_BEFORE_A_TIME = _AT | {"by", "around", "about", "for", "from", "to", "between", "and"}
_PHRASE_STARTERS = """and or but to until till at on in for from with if so then please today
    tomorrow this next every"""
_STARTS_A_PHRASE = frozenset(_PHRASE_STARTERS.split())

_HALF_OF_DAY = re.compile(r"(?<![a-z])[ap]\.?m\b|morning|noon|evening|night")
# "half past" and "quarter to" are always times, but a number of minutes may be a value of its own.
_COUNTED_OFFSET = re.compile(r"(?!(?:a )?quarter)(?P<minutes>.+?)\W+(?:to|till?|before|after)\b")
_SPACED_DIGITS = re.compile(r"\d+ \d\d(?![\d:.])")
_TWO_HOURS = re.compile(r"\w+ (?:1[012]|ten|eleven|twelve)(?![\d:]|\.\d)")
_COUNT_AND_DAY = re.compile(r"\w+ (?:tonight|this \w+)")


class Setting(NamedTuple):
    """A run of words, with the word on either side of it. At an end of the text, that is empty."""

    before: str
    said: str
    after: str

    @classmethod
    def of(cls, words: Words, start: int, end: int) -> Self:
        before = words[start - 1] if start else ""
        after = words[end] if end < len(words) else ""
        said = " ".join(words.said((start, end)).split())
        return cls(before.lower(), said.lower(), after.lower())

    @property
    def ends_a_phrase(self) -> bool:
        """Whether no noun follows, which the last number would count: "five to ten people"."""
        if self.after in ("%", ":", "-", "/"):
            return False
        return not self.after[:1].isalnum() or self.after in _STARTS_A_PHRASE


def is_time(setting: Setting) -> bool:
    """Returns whether words that can be read as a time are one where they stand."""
    before, said, _ = setting
    has_half = bool(_HALF_OF_DAY.search(said))
    if offset := _COUNTED_OFFSET.match(said):
        # In digits, "at 10 to 11" is a range or a change of plan.
        may_be_hours = offset["minutes"] in ("5", "10")
        return before in _AT and not may_be_hours and (has_half or setting.ends_a_phrase)
    if has_half:
        # The "7 10 am" of "May 7 10 am" is a day and an hour.
        return not _TWO_HOURS.match(said) or not before or before in _BEFORE_A_TIME
    return not _SPACED_DIGITS.match(said) or (before in _BEFORE_A_TIME and setting.ends_a_phrase)


def may_be_count(setting: Setting) -> bool:
    """Returns whether a time may be a count and a day instead, as in "a table for 7 tonight"."""
    return setting.before in ("for", "of") and bool(_COUNT_AND_DAY.fullmatch(setting.said))
