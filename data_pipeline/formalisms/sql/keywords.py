"""The keywords of SQL, and the way between its words and decoder tokens."""

import re
from collections.abc import Iterable

AGGREGATES = frozenset(["AVG", "COUNT", "MAX", "MIN", "SUM"])
RESERVED_WORDS = frozenset(
    """
    ALL AND ANY AS ASC BETWEEN BY CASE CROSS DELETE DESC DISTINCT ELSE END EXCEPT EXISTS FALSE
    FETCH FROM FULL GROUP HAVING ILIKE IN INNER INSERT INTERSECT INTO IS JOIN LEFT LIKE LIMIT
    NATURAL NOT NULL OFFSET ON OR ORDER OUTER OVER PARTITION QUALIFY RETURNING RIGHT SELECT SET
    THEN TRUE UNION UPDATE USING VALUES WHEN WHERE WINDOW WITH
    """.split()  # noqa: SIM905
)
KEYWORDS = RESERVED_WORDS | AGGREGATES

# The text2sql-data corpora number the aliases of each table: CITYalias0, CITYalias1.
_NUMBERED_ALIAS = re.compile(r"([A-Z][A-Z0-9_]*)(alias[0-9]+)")


def split_word(word: str) -> tuple[str, ...]:
    """Returns a word's tokens: a keyword in upper case, and `CITYalias0` as `CITY alias0`."""
    if word.isascii() and word.upper() in KEYWORDS:
        return (word.upper(),)
    match = _NUMBERED_ALIAS.fullmatch(word)
    return match.groups() if match and match[1] not in KEYWORDS else (word,)


def join_words(tokens: Iterable[str]) -> list[str]:
    """Undoes `split_word`."""
    words: list[str] = []
    for token in tokens:
        if words and token.startswith("alias") and split_word(words[-1] + token)[1:] == (token,):
            words[-1] += token
        else:
            words.append(token)
    return words
