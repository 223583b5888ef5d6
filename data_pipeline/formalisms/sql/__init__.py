"""SQL, in any dialect that sqlglot reads.

SELECT CITYalias0.AREA FROM CITY AS CITYalias0 WHERE CITYalias0.NAME = "name0" ;
select c.area from city c where c.name = 'San Juan'
"""

import collections
import dataclasses
import functools
import itertools
import re
import types
from collections.abc import Sequence
from typing import ClassVar, Self

from data_pipeline import MeaningError
from data_pipeline.formalisms import spacing
from data_pipeline.formalisms.brackets import nest
from data_pipeline.formalisms.formalism import NUMBER, Formalism, check_length
from data_pipeline.formalisms.literals import STRING, quote, unquote
from data_pipeline.formalisms.sql import clauses
from data_pipeline.formalisms.sql.keywords import KEYWORDS, RESERVED_WORDS, join_words, split_word
from data_pipeline.formalisms.tree import Leaf, Role, Tree, leaves, respell

_ESCAPED_STRING = r"""'(?:[^'\\]|''|\\.)*'|"(?:[^"\\]|""|\\.)*\""""
_WORD = r"""
    --[^\n]* | /\*.*?\*/                                          # comments
    | [BENXbenx]?(?:{string}) | `[^`]*` | \[[^\[\]]*\]            # strings and quoted names
    | (?<![\w)'"`\]]) -? (?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+) (?:[eE][-+]?[0-9]+)? (?!\w)
    | [0-9]+\.[0-9]+(?!\w) | ->> | -> | :: | <=> | <> | [<>!=]= | \|\| | << | >> | !?~\*?
    | [@:$]?\w[\w$]* | \S
"""
_STATEMENTS = ("SELECT", "WITH", "INSERT", "UPDATE", "DELETE")
_DIALECTS = ("sqlite", "postgres", "mysql", "tsql")
_QUERY = re.compile(rf"(?is)[\s(]*({'|'.join(_STATEMENTS)})\b.*\b(from|into|set)\b")
_NUMBERED_ALIAS = re.compile(r"alias[0-9]+$", re.IGNORECASE)
_PATTERN_KINDS = {("%", "%"): "_part", ("", "%"): "_prefix", ("%", ""): "_suffix"}


@dataclasses.dataclass(frozen=True)
class Sql(Formalism):
    """Symbols are the column names. Entity linking aligns a filter's column with its value.

    Attributes:
        dialect: The name of a sqlglot dialect.
        style: Where spaces are left out: see `spacing`.
        lower_case: The keywords that are written in lower case. Their tokens are upper case.
    """

    name: ClassVar[str] = "sql"
    mirrors_phrases: ClassVar[bool] = False
    dialect: str = "sqlite"
    style: str = "(_ ._ _( _) _, _. _;"
    lower_case: str = ""

    @classmethod
    def resembles(cls, meaning: str) -> bool:
        return bool(_QUERY.match(meaning))  # The term `select(x)` would parse too.

    @classmethod
    def variants(cls) -> list[Self]:
        return list(map(cls, _DIALECTS))

    def tokenize(self, meaning: str) -> list[str]:
        words = _word_pattern(self.dialect).findall(meaning)
        return [token for word in words if not _is_comment(word) for token in split_word(word)]

    def parse(self, meaning: str) -> Tree:
        return _parse(self, meaning)

    def write(self, tokens: Sequence[str]) -> str:
        lower_case = self.lower_case.split()
        words = [
            word.lower() if word.lower() in lower_case else word for word in join_words(tokens)
        ]
        gaps = [
            spacing.gap(*pair, self.style, RESERVED_WORDS) for pair in itertools.pairwise(words)
        ]
        text = "".join(word + gap for word, gap in zip(words, [*gaps, ""], strict=False))
        # In a malformed query, closing a gap can fuse two tokens, as in `1 . 5` and `< =`.
        return text if self.tokenize(text) == list(tokens) else " ".join(words)

    def fit(self, meanings: Sequence[str]) -> Self:
        pattern = _word_pattern(self.dialect)
        distinct = set(meanings)
        counts = collections.Counter(word for text in distinct for word in pattern.findall(text))
        lower_case = sorted(
            word.lower() for word in KEYWORDS if counts[word.lower()] > counts[word]
        )
        style = spacing.learn(distinct, pattern, RESERVED_WORDS)
        return dataclasses.replace(self, style=style, lower_case=" ".join(lower_case))

    def canonical(self, tree: Tree) -> Tree:
        """Calls table aliases T1, T2, … as they are defined. `CITYalias0` is canonical already."""
        taken = {leaf.token.upper() for leaf in leaves(tree) if not _is_renamed(leaf)}
        bindings = {leaf.binding for leaf in leaves(tree) if _is_renamed(leaf)}
        fresh = (name for name in map("T{}".format, itertools.count(1)) if name not in taken)
        names = dict(zip(sorted(bindings), fresh, strict=False))
        return respell(tree, lambda leaf: names.get(leaf.binding, leaf.token)) if names else tree

    def constant(self, value: str, like: Leaf) -> str:
        if _analysis().escapes_with_backslash(self.dialect):
            value = value.replace("\\", "\\\\")
        if not _is_string(like.token):
            return value if NUMBER.fullmatch(value) else quote(value)
        before, _, after = _pattern_parts(unquote(like.token))
        return quote(before + value + after, like.token[0])


def _analysis() -> types.ModuleType:
    """Imports sqlglot only for runs on SQL."""
    from data_pipeline.formalisms.sql import analysis

    return analysis


@functools.cache
def _word_pattern(dialect: str) -> re.Pattern[str]:
    string = _ESCAPED_STRING if _analysis().escapes_with_backslash(dialect) else STRING
    return re.compile(_WORD.format(string=string), re.VERBOSE | re.DOTALL)


def _is_comment(word: str) -> bool:
    return word.startswith(("--", "/*"))


def _is_string(word: str) -> bool:
    return len(word) > 1 and word[0] in "'\""


def _is_renamed(leaf: Leaf) -> bool:
    return leaf.binding.startswith("table") and not _NUMBERED_ALIAS.search(leaf.token)


def _pattern_parts(text: str) -> tuple[str, str, str]:
    """Cuts the wildcards off both ends of a LIKE pattern."""
    before = "%" * text.startswith("%")
    after = "%" * text.removeprefix(before).endswith("%")
    return before, text.removeprefix(before).removesuffix(after), after


@functools.lru_cache(maxsize=4096)
def _parse(sql: Sql, meaning: str) -> Tree:
    tokens = sql.tokenize(meaning)
    check_length(tokens)
    # sqlglot has no limit on depth, and reads almost any other text as some expression.
    nest([Leaf(token) for token in tokens if token in ("(", ")")], {"(": ")"}, lambda leaf, _: leaf)
    if next((token for token in tokens if token != "("), "") not in _STATEMENTS:
        raise MeaningError("expected an SQL query, starting with SELECT or WITH")
    if ";" in tokens[:-1]:
        raise MeaningError("expected one SQL query, found more after ';'")

    words = join_words(tokens)
    # Queries that differ only in their constants share one analysis.
    masked = ("0" if word.isdigit() else "'v'" if re.match("'.", word) else word for word in words)
    analysis = _analysis().analyse(tuple(masked), sql.dialect, sql.marker_pattern)
    result: list[Leaf] = []
    for position, word in enumerate(words):
        if position in analysis.aliases:
            definition = analysis.aliases[position]
            sort = "table" if definition in analysis.table_aliases else "column"
            result += _leaves(word, Role.VARIABLE, f"{sort}{definition:04}")
        elif position in analysis.columns:
            result += _leaves(word, Role.SYMBOL)
        elif position in analysis.values or NUMBER.fullmatch(word):
            column = analysis.values.get(position)
            implies = "" if column is None else split_word(words[column])[-1]
            result.append(_entity(sql, word, implies))
        else:
            result += _leaves(word, Role.SYNTAX)
    return clauses.build(result)


@functools.lru_cache(maxsize=4096)
def _leaves(word: str, role: Role, binding: str = "") -> tuple[Leaf, ...]:
    *table, name = split_word(word)
    return *map(Leaf, table), Leaf(name, role, binding=binding)


def _entity(sql: Sql, word: str, column: str) -> Leaf:
    before, phrase, after = _pattern_parts(unquote(word)) if _is_string(word) else ("", word, "")
    if marker := sql.marker(phrase):
        kind = marker.kind
    elif _is_string(word):
        kind = re.sub(r"\W+", "_", column.lower()).strip("_") or "string"
    else:
        kind = "number"
    kind += _PATTERN_KINDS.get((before, after), "")
    return Leaf(word, Role.ENTITY, kind, phrase, implies=column, is_marker=bool(marker))
