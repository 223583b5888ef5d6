"""What the training queries do that no word asks for, each decided by their majority."""

import dataclasses
from collections.abc import Iterable, Mapping

from semtag_jax.families.clauses.query import ClauseQuery, SqlTerm


@dataclasses.dataclass(frozen=True)
class QueryStyle:
    """The habits of a user's queries.

    Attributes:
        listings: The columns that are shown for the rows of a table, by their names.
        headings: Those that are shown for a group that is one row of a table.
        group_keys: Those that such groups are made by.
        habits: Whether the queries do such things as "write ASC".
        aliases: The alias of each relation, and the name of each selected term that has one.
        wrappers: What surrounds each function where it is selected, such as `ROUND(⟦⟧, 2)`.
        name_marks: The two characters around a quoted name, such as `[]`.
        limit_keyword: "LIMIT", "TOP" or "FETCH".
    """

    listings: Mapping[str, tuple[str, ...]]
    headings: Mapping[str, tuple[str, ...]]
    group_keys: Mapping[str, tuple[str, ...]]
    habits: Mapping[str, bool]
    aliases: Mapping[str, str]
    wrappers: Mapping[str, str]
    name_marks: str
    limit_keyword: str

    def does(self, *habits: str, default: bool = False) -> bool:
        """Returns the answer for the first of some habits that training shows, for or against."""
        return next((self.habits[habit] for habit in habits if habit in self.habits), default)

    def shows_order_key(self, key: SqlTerm) -> bool:
        """Returns whether a list of rows has the column that it is ordered by."""
        return self.does(f"show order key of {key.relation}", "show order key")


def terms_of(names: Iterable[str], relation: str) -> list[SqlTerm]:
    """Returns the terms for the columns of a listing, a heading or a group's key."""
    return [
        SqlTerm("", name if name == "*" else f"⟦{relation}.{name}⟧", relation) for name in names
    ]


def outer_join_habit(clauses: ClauseQuery) -> str:
    """Returns the habit by which such a query keeps rows that join nothing, if it has no test."""
    if not clauses.groups:
        return "keep unjoined rows"
    is_best = clauses.limit is not None and clauses.order and clauses.order[0][1]
    return "keep unjoined groups at the top" if is_best else "keep unjoined groups"


def repeating_habit(term: SqlTerm) -> str:
    """Returns the habit by which a sum takes a row as often as the joins repeat it.

    A class's price counts once for each booking, but a teacher's salary only once.
    """
    return f"repeat {term.expression}"
