"""The unit of data: an utterance and its meaning, as their source writes them."""

import dataclasses


@dataclasses.dataclass(frozen=True)
class Example:
    """One (utterance, meaning) pair.

    Attributes:
        utterance: The question.
        meaning: Its meaning, in the corpus's own notation.
        category: A label to break scores down by.
        template: The corpus's own template, where it defines one.
        entities: (marker, value) pairs, where the corpus has put markers in place of names.
        origin: Where the pair was read, such as "pairs.tsv, line 7", for error messages.
    """

    utterance: str
    meaning: str
    category: str = ""
    template: str = ""
    entities: tuple[tuple[str, str], ...] = ()
    origin: str = dataclasses.field(default="", compare=False)


# "train", "dev" and one or more test sides, whose names start with "test".
Splits = dict[str, list[Example]]
