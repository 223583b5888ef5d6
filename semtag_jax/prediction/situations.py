"""Reads the `now` and the `values` that an application gives with its questions."""

import datetime
import difflib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from data_pipeline import InputError
from data_pipeline.batches import Preprocessor
from data_pipeline.entities.current_names import CurrentNames
from data_pipeline.entities.situation import Situation
from data_pipeline.example import moment
from data_pipeline.files import json_records, paths
from data_pipeline.formalisms.frames import Framed

_Time = datetime.datetime | datetime.date | str | None
_Names = Mapping[str, Any] | CurrentNames | None
# Each is one for all questions, or a list with one for each.
GivenNow = _Time | Sequence[_Time]
GivenValues = _Names | Sequence[_Names]

_LONGEST_KEY = 200


def situations(
    now: GivenNow, values: GivenValues, count: int, preprocessor: Preprocessor
) -> list[Situation]:
    """Returns the situation of each of `count` questions. Without a time, it has the clock's."""
    clock = datetime.datetime.now().astimezone().replace(microsecond=0)
    times = [clock if given is None else moment(given) for given in _listed(now, count, "now")]
    listings = _listed(values, count, "values")
    distinct = {id(listing): listing for listing in listings}
    checked = {key: current_names(listing, preprocessor) for key, listing in distinct.items()}
    names = [checked[id(listing)] for listing in listings]
    if len(times) != count:
        times *= count
    if len(names) != count:
        names *= count
    return [Situation(*pair) for pair in zip(times, names, strict=True)]


def current_names(values: _Names, preprocessor: Preprocessor) -> CurrentNames:
    """Checks `values` against a run's tools and arguments, and indexes them."""
    if isinstance(values, CurrentNames):
        _check_keys(values.keys, preprocessor)
        return values
    if isinstance(values, Mapping):
        _check_keys(values.keys(), preprocessor)
    return CurrentNames.of(values)


def read_names(path: paths.Name, preprocessor: Preprocessor) -> CurrentNames:
    """Returns the `current_names` in a JSON file."""
    values = json_records.read(path)
    if not isinstance(values, dict):
        raise InputError(f'{path} is not a JSON object. Write {{"tool.argument": ["name", …]}}.')
    try:
        return current_names(values, preprocessor)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _listed(given: Any, count: int, name: str) -> Sequence[Any]:
    """Returns a list with an item for each question, or with the one item that is for all."""
    if not isinstance(given, list | tuple):
        return [given]
    if len(given) != count:
        raise InputError(
            f"{name} is a list of {len(given)}, and the questions are {count}. "
            "Give one for all of them, or one for each."
        )
    return given


def _check_keys(keys: Iterable[object], preprocessor: Preprocessor) -> None:
    if not (keys := list(keys)):
        return
    formalism = preprocessor.formalism
    if not (isinstance(formalism, Framed) and formalism.has_calls):
        raise InputError(
            "values lists names for the arguments of calls, and this run's meanings are not calls. "
            "Leave it out."
        )
    if preprocessor.roles is None:
        raise InputError(
            "this run is from a release that took no values. Train it again with --overwrite."
        )
    known = {
        prefix + spelling
        for tool, roles in preprocessor.roles.items()
        for prefix in (f"{tool}.", "")
        for role in roles
        for spelling in (role, role.replace("/", "."))
    }
    for key in keys:
        if key not in known:
            shown = str(key)[:_LONGEST_KEY]
            nearest = difflib.get_close_matches(shown, sorted(known), n=1, cutoff=0)
            remedy = f"The nearest is {nearest[0]!r}." if nearest else "Its calls have none."
            raise InputError(
                f"values has the key {shown!r}, which names no argument of this run's tools, "
                f'as "tool.argument" or "argument". {remedy}'
            )
