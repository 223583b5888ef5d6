"""SQL, in any dialect that sqlglot reads.

SELECT CITYalias0.AREA FROM CITY AS CITYalias0 WHERE CITYalias0.NAME = "name0" ;
select c.area from city c where c.name = 'San Juan'
"""

import collections
import contextlib
import dataclasses
import functools
import itertools
import re
import types
from collections.abc import Iterable, Sequence
from typing import ClassVar, Self

from data_pipeline import MeaningError
from data_pipeline.formalisms import spacing
from data_pipeline.formalisms.brackets import nest
from data_pipeline.formalisms.formalism import NUMBER, Formalism, check_length
from data_pipeline.formalisms.literals import STRING, quote, unquote
from data_pipeline.formalisms.sql import clauses
from data_pipeline.formalisms.sql.keywords import KEYWORDS, RESERVED_WORDS, join_words, split_word
from data_pipeline.formalisms.tree import Leaf, Node, Role, Tree, leaves, map_leaves, normal_form
from data_pipeline.sampling import evenly_spaced

_ESCAPED_STRING = r"""'(?:[^'\\]|''|\\.)*'|"(?:[^"\\]|""|\\.)*\""""
_TRIPLE_QUOTED = "'''.*?'''|" + '""".*?"""'
_WORD = r"""
    --[^\n]* | /\*.*?\*/                                          # comments
    | [Ee](?:{escaped}) | (?i:[bnrx]|br|rb|u&|_\w+)?(?:{string})  # strings
    | (?P<tag>\$(?:[^\W\d]\w*)?\$).*?(?P=tag)
    | `[^`]*` | \[[^\[\]]*\]                                      # quoted names
    | (?<![\w)'"`\]]) -? (?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+) (?:[eE][-+]?[0-9]+)? (?!\w)
    | [0-9]+\.[0-9]+(?!\w) | (?:@@|\#\#|[@:$\#])?\w[\w$]*
    | {operators} | <@(?!\w) | << | >> | !?~\*? | \S
"""
_STATEMENTS = ("SELECT", "WITH", "INSERT", "UPDATE", "DELETE")
_DIALECTS = ("sqlite", "postgres", "mysql", "tsql")
_QUERY = re.compile(rf"(?is)[\s(]*({'|'.join(_STATEMENTS)})\b.*\b(from|into|set)\b")
_NUMBERED_ALIAS = re.compile(r"alias[0-9]+$", re.IGNORECASE)
_PATTERN_KINDS = {("%", "%"): "_part", ("", "%"): "_prefix", ("%", ""): "_suffix"}
_SYNONYMS = {"!=": "<>", "==": "="}
_OPTIONAL = {";", "AS", "ASC", "INNER", "OUTER"}
_SAMPLE_SIZE = 1000


@dataclasses.dataclass(frozen=True)
class Sql(Formalism):
    """Symbols are the column names. Entity linking aligns a filter's column with its value.

    Attributes:
        dialect: The name of a sqlglot dialect.
        style: Where spaces are left out: see `spacing`.
        lower_case: The keywords that are written in lower case. Their tokens are upper case.
        columns: The usual spelling of each column, one a line.
        words: That of each table, function and operator.
        quote_mark: The usual one around a value, if any.
        semicolon: Whether a query usually ends with one, if that is known.
    """

    name: ClassVar[str] = "sql"
    mirrors_phrases: ClassVar[bool] = False
    dialect: str = "sqlite"
    style: str = "(_ ._ _( _) _, _. _;"
    lower_case: str = ""
    columns: str = ""
    words: str = ""
    quote_mark: str = ""
    semicolon: bool | None = None

    @classmethod
    def resembles(cls, meaning: str) -> bool:
        return bool(_QUERY.match(meaning))  # The term `select(x)` would parse too.

    @classmethod
    def variants(cls) -> list[Self]:
        return list(map(cls, _DIALECTS))

    def tokenize(self, meaning: str) -> list[str]:
        words = (match[0] for match in _word_pattern(self.dialect).finditer(meaning))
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
        distinct = sorted(set(meanings))
        counts = collections.Counter(m[0] for text in distinct for m in pattern.finditer(text))
        lower_case = sorted(
            word.lower() for word in KEYWORDS if counts[word.lower()] > counts[word]
        )
        style = spacing.learn(distinct, pattern, RESERVED_WORDS)
        sampled: list[Leaf] = []
        for meaning in evenly_spaced(distinct, _SAMPLE_SIZE):
            with contextlib.suppress(MeaningError):
                sampled += leaves(self.parse(meaning))
        syntax = (leaf.token for leaf in sampled if leaf.role is Role.SYNTAX)
        marks = [leaf.token[0] for leaf in sampled if leaf.implies and _is_string(leaf.token)]
        return dataclasses.replace(
            self,
            style=style,
            lower_case=" ".join(lower_case),
            columns=_usual(leaf.token for leaf in sampled if leaf.role is Role.SYMBOL),
            words=_usual(word for word in syntax if re.fullmatch(r"\w+|[<>!=]+", word)),
            quote_mark=max("'\"", key=marks.count),
            semicolon=2 * counts[";"] > len(distinct),
        )

    def canonical(self, tree: Tree) -> Tree:
        """Takes the usual spellings, and calls table aliases T1, T2, … as they are defined."""
        taken = {leaf.token.upper() for leaf in leaves(tree) if not _is_renamed(leaf)}
        bindings = {leaf.binding for leaf in leaves(tree) if _is_renamed(leaf)}
        fresh = (name for name in map("T{}".format, itertools.count(1)) if name not in taken)
        names = dict(zip(sorted(bindings), fresh, strict=False))
        # `CITYalias0` is canonical already, and its two tokens join only in this letter case.
        usual = {} if any(map(_NUMBERED_ALIAS.match, taken)) else self._spellings

        def respelled(leaf: Leaf) -> Leaf:
            token = usual.get((leaf.role, _folded(leaf.token)), leaf.token)
            token = names.get(leaf.binding) or self._requoted(leaf, self.quote_mark) or token
            implies = usual.get((Role.SYMBOL, _folded(leaf.implies)), leaf.implies)
            return dataclasses.replace(leaf, token=token, implies=implies)

        tree = map_leaves(tree, respelled)
        if self.semicolon is None or not isinstance(tree, Node):
            return tree
        parts = [part for part in tree.children if part not in (Leaf(";"), Node(()))]
        return Node((*parts, Leaf(";")) if self.semicolon else tuple(parts))

    def normal_form(self, tree: Tree) -> str:
        """Also ignores the case of names, the sort of quotes, and words that may be left out."""

        def spell(leaf: Leaf) -> str:
            if leaf.role is Role.ENTITY:
                return self._requoted(leaf, "'") or leaf.token
            return "" if leaf.token in _OPTIONAL else _folded(leaf.token)

        return normal_form(tree, spell)

    def constant(self, value: str, like: Leaf) -> str:
        if _analysis().escapes_with_backslash(self.dialect):
            value = value.replace("\\", "\\\\")
        if not _is_string(like.token):
            return value if NUMBER.fullmatch(value) else quote(value)
        before, _, after = _pattern_parts(unquote(like.token))
        return quote(before + value + after, like.token[0])

    @functools.cached_property
    def _spellings(self) -> dict[tuple[Role, str], str]:
        texts = {Role.SYMBOL: self.columns, Role.SYNTAX: self.words}
        return {(role, _folded(w)): w for role, text in texts.items() for w in text.splitlines()}

    def _requoted(self, leaf: Leaf, mark: str) -> str:
        """Returns a filter's string in these quotes, or "" if they could change its meaning."""
        if not (mark and leaf.implies and _is_string(leaf.token)) or "\\" in leaf.token:
            return ""
        value = unquote(leaf.token)
        is_column = (Role.SYMBOL, _folded(quote(value, '"'))) in self._spellings
        return "" if is_column or value.startswith(("'", '"')) else quote(value, mark)


def _analysis() -> types.ModuleType:
    """Imports sqlglot only for runs on SQL."""
    from data_pipeline.formalisms.sql import analysis

    return analysis


@functools.cache
def _word_pattern(dialect: str) -> re.Pattern[str]:
    string = _ESCAPED_STRING if _analysis().escapes_with_backslash(dialect) else STRING
    string = f"{_TRIPLE_QUOTED}|{string}" if dialect == "bigquery" else string
    operators = "|".join(map(re.escape, _analysis().operators(dialect)))
    pattern = _WORD.format(string=string, escaped=_ESCAPED_STRING, operators=operators)
    return re.compile(pattern, re.VERBOSE | re.DOTALL)


@functools.lru_cache(maxsize=4096)
def _folded(token: str) -> str:
    """Returns one text for all spellings of a name or operator. In double quotes, case counts."""
    name = re.fullmatch(r'"([a-z_][a-z_0-9]*)"|[`\[]?([^\W\d]\w*)[`\]]?', token)
    if name and token not in KEYWORDS:
        return name[1] or name[2].lower()
    return _SYNONYMS.get(token, token)


def _usual(tokens: Iterable[str]) -> str:
    usual = {_folded(token): token for token, _ in collections.Counter(tokens).most_common()[::-1]}
    return "\n".join(sorted(usual.values()))


def _is_comment(word: str) -> bool:
    return word.startswith(("--", "/*"))


def _is_string(word: str) -> bool:
    return len(word) > 1 and word[0] in "'\""


def _is_renamed(leaf: Leaf) -> bool:
    return leaf.binding.startswith("table") and not _NUMBERED_ALIAS.search(leaf.token)


def _pattern_parts(text: str) -> tuple[str, str, str]:
    """Cuts the wildcards off both ends of a LIKE pattern."""
    before = "%" if text.startswith("%") else ""
    after = "%" if text.removeprefix(before).endswith("%") else ""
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
    clauses.check_whole(tokens, sql.dialect)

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
