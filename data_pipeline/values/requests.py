"""The English words that join requests, open a question, or lead in an argument.

Every function takes lower-case words, as `text.folded` gives them.
"""

import re
from collections.abc import Sequence

from data_pipeline.text import Extent
from data_pipeline.values import cues
from data_pipeline.values.spelling import DETERMINERS


def _words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


CONJUNCTIONS = _words("and then also plus & afterwards")
_PAUSES = _words(", ; . ! ?")
PREPOSITIONS = _words("at on in for to from by with of until till around about as called named")
FUNCTION_WORDS = (
    CONJUNCTIONS
    | PREPOSITIONS
    | DETERMINERS
    | _words("or if is are be it its this that when whether which what how please")
)

# What synthetic pairs put between two requests, and between the last two items of a list.
REQUEST_JOINS = (*[" and"] * 5, ", and", " and then", ", then", " then", " and also", ", also", ".")
ITEM_JOINS = (" and", " and", " and", ", and", ",")
# How a synthetic pair adds an argument to a request, by the kind of its value.
ADDITIONS = {
    "choice": ("{value}", ", {value}", "{value} {name}", "with {value} {name}", "{name} {value}"),
    "true": ("{name}", "with {name}", ", {name}", "with a {name}"),
    "false": ("no {name}", "without {name}", ", not {name}"),
    "text": ("{name} {value}", ", {name}: {value}", "with the {name} {value}"),
    "number": ("{name} {value}", "{value} {name}", "with {value} {name}", "for {value} {name}"),
    "time": ("at {value}", "{name} {value}"),
    "date": ("{value}", "on {value}", "{name} {value}"),
    "moment": ("{value}", "{name} {value}"),
    "duration": ("for {value}", "{name} {value}", "with a {value} {name}"),
}

_QUESTION_OPENERS = _words(
    "is are was were has did does am isn what whats when where wheres which who whose why how hows"
)
_GREETINGS = _words("hey hi hello ok okay so um uh er erm well please sorry and , .")
_ASKING = _words(
    "get list show check find search look lookup query read fetch view filter retrieve ask tell"
)
_UNDOING = frozenset(
    map(cues.key, _words("cancel undo delete remove erase clear withdraw revoke retract scrap"))
) | frozenset(map(cues.key, _words("stop disable release close drop dismiss reverse forget")))
_DENIALS = _words("not no never don dont t")
_POLITE_OPENERS = _GREETINGS | _words("can could would will you just actually i want need to d '")
_PROHIBITION = re.compile(r"(?:do not|don ' t|dont|never|no need to|not) (\w+)")
PARTS_OF_A_DAY = _words("morning afternoon evening night")


def joins(words: Sequence[str], spaced: Sequence[bool]) -> list[Extent]:
    """Returns each run of conjunctions and pauses that has other words on both sides.

    `spaced` says whether each word follows a space, since the comma of "1,200" joins nothing. Nor
    does that of "the gate, not the shed".

    >>> joins(["lock", "up", ",", "then", "sleep"], [False, True, False, True, True])
    [(2, 4)]
    """
    runs: list[Extent] = []
    for position, word in enumerate(words):
        if word in CONJUNCTIONS or word in _PAUSES:
            start = runs.pop()[0] if runs and runs[-1][1] == position else position
            runs.append((start, position + 1))
    return [
        (start, end)
        for start, end in runs
        if start and end < len(words) and spaced[end] and words[end] != "not"
    ]


def coordinates(words: Sequence[str]) -> bool:
    """Returns whether the words between two names only put them in a list, as "and the" does.

    "A large tea and a mocha" says nothing of the mocha's size, so "and a" does not.
    """
    links = [word for word in words if word not in DETERMINERS - {"a", "an"}]
    return bool(links) and all(word in ("and", ",", "&") for word in links)


def contrast(words: Sequence[str], start: int) -> int | None:
    """Returns where the "not" stands, if a name at `start` is ruled out as in ", not the shed".

    >>> contrast("the gate , not the shed".split(), 5)
    3
    """
    position = start - 1 - (start > 0 and words[start - 1] in DETERMINERS)
    is_contrast = position > 0 and words[position] == "not" and words[position - 1] in (",", "but")
    return position if is_contrast else None


def question_opener(words: Sequence[str]) -> int | None:
    """Returns the position of the word that makes a request a question, if one does.

    "Can you" and "how about" give orders, so they do not.

    >>> question_opener(["hey", ",", "is", "it", "locked"]), question_opener(["can", "you", "lock"])
    (2, None)
    """
    start = next((at for at, word in enumerate(words) if word not in _GREETINGS), 0)
    first, second = [*words[start : start + 2], "", ""][:2]
    is_question = first in _QUESTION_OPENERS or (first in ("do", "have") and second in ("i", "we"))
    return start if is_question and second != "about" else None


def reversal(words: Sequence[str]) -> tuple[Extent, str] | None:
    """Returns the opening words that forbid or undo what follows, and a key for them, if any do.

    >>> reversal("please do not call".split()), reversal("can you cancel it".split())
    (((1, 4), 'not call'), ((2, 3), 'cancel'))
    """
    start = next((at for at, word in enumerate(words) if word not in _POLITE_OPENERS), 0)
    if words and undoes(words[start]):
        return (start, start + 1), cues.key(words[start])
    if match := _PROHIBITION.match(" ".join(words[start : start + 5])):
        return (start, start + len(match[0].split())), f"not {cues.key(match[1])}"
    return None


def idle(words: Sequence[str]) -> list[int]:
    """Returns the positions of the words that only look like a month, a number or a name.

    >>> idle("ok may i have that one".split())
    [0, 1, 5]
    """
    positions = []
    for position, (word, after) in enumerate(zip(words, [*words[1:], "."], strict=True)):
        is_pronoun = word == "one" and (after in _PAUSES or after in ("for", "that", "please"))
        before = words[position - 1] if position else ""
        is_pronoun &= before not in PREPOSITIONS  # "A table for one", "at one".
        if is_pronoun or word in ("ok", "okay") or (word == "may" and after in ("i", "we")):
            positions.append(position)
    return positions


def asks(word: str) -> bool:
    """Returns whether a verb in a tool's name says that it answers questions, as "get" does."""
    return word in _ASKING or word.removesuffix("s") in _ASKING


def undoes(word: str) -> bool:
    """Returns whether a word asks to undo something, as "cancel" and "removing" do."""
    return cues.key(word) in _UNDOING


def denies(word: str) -> bool:
    """Returns whether a word, or a piece of "don't", can turn a whole request into its opposite."""
    return word in _DENIALS
