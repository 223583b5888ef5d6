"""Reads the fact base, and derives from it the relations that queries name."""

import itertools
from collections.abc import Iterator
from typing import Any

from data_pipeline import InputError, MeaningError
from data_pipeline.entities import Entry
from data_pipeline.execution.geoquery.terms import LIST, Term, read_term
from data_pipeline.files import paths, read_lines

Fact = tuple[Any, ...]
# The facts of each (predicate, arity).
Relations = dict[tuple[str, int], list[Fact]]

_MAJOR_POPULATION = 150_000
_MAJOR_LENGTH = 750
_USA = ("countryid", "usa")
_PREDICATES = {
    1: "capital city country lake major mountain place river state",
    2: "abbreviation area capital const density elevation high_point higher len loc longer "
    "low_point lower next_to population shorter size traverse",
}


def read_relations(path: paths.Name) -> Relations:
    """Reads a file with one Prolog fact on each line, and `%` comments."""
    facts: list[Fact] = []
    for number, line in enumerate(map(str.strip, read_lines(path)), start=1):
        if not line or line.startswith("%"):
            continue
        try:
            facts += _stated(read_term(line))
        except MeaningError as error:
            raise InputError(
                f"{path}, line {number}: {line[:80]!r} is not a GeoQuery fact: {error}. "
                "Write one fact on each line, such as city('ohio','oh','akron',237177)."
            ) from None
    if not facts:
        raise InputError(f"{path} has no facts. Give the path of GeoQuery's fact base.")
    relations: Relations = {
        (name, arity): [] for arity, names in _PREDICATES.items() for name in names.split()
    }
    for fact in dict.fromkeys([*facts, *_derived(facts)]):
        relations[fact[0], len(fact) - 1].append(fact)
    return relations


def entries(path: paths.Name) -> list[Entry]:
    """Returns the names in a fact base, with the kinds that `Terms` gives them in a query."""
    relations = read_relations(path)
    things = (thing for _, thing, _ in relations["const", 2] if isinstance(thing, tuple))
    names = [Entry(name, name, kind.removesuffix("id")) for kind, name, *_ in things]
    states = relations["abbreviation", 2]
    qualifiers = [Entry(name, code, "city_qualifier") for _, (_, name), code in states]
    return list(dict.fromkeys(names + qualifiers))


def _stated(line: Term) -> Iterator[Fact]:
    """Yields what one line of the file says."""
    match line:
        case ("country", str(name), float(population), float(area)):
            yield from _region("country", ("countryid", name), population, area)
        case ("state", str(name), str(code), str(seat), float(population), float(area), *_):
            state, capital = ("stateid", name), ("cityid", seat, code)
            yield from _region("state", state, population, area)
            yield from _located("capital", capital, [state])
            yield from [("capital", state, capital), ("abbreviation", state, code)]
            yield ("loc", state, _USA)
        case ("city", str(home), str(code), str(name), float(population)):
            city = ("cityid", name, code)
            yield from _located("city", city, [("stateid", home)])
            yield from [("population", city, population), ("size", city, population)]
            if population > _MAJOR_POPULATION:
                yield ("major", city)
        case ("river", str(name), float(length), names):
            river, states = ("riverid", name), _states(names)
            yield from _located("river", river, states)
            yield from (("traverse", river, region) for region in [*states, _USA])
            yield from [("len", river, length), ("size", river, length)]
            if length > _MAJOR_LENGTH:
                yield ("major", river)
        case ("lake", str(name), float(area), names):
            lake = ("lakeid", name)
            yield from _located("lake", lake, _states(names))
            yield from [("area", lake, area), ("size", lake, area)]
        case ("border", str(name), str(), names):
            yield from (("next_to", ("stateid", name), state) for state in _states(names))
        case ("highlow", str(home), str(), str(high), float(top), str(low), float(bottom)):
            for point, name, elevation in ("high_point", high, top), ("low_point", low, bottom):
                yield from _place("place", name, home, elevation)
                yield (point, ("stateid", home), ("placeid", name))
        case ("mountain", str(home), str(), str(name), float(elevation)):
            yield from _place("mountain", name, home, elevation)
        case ("road", _, _):
            pass  # The query language has no roads.
        case _:
            raise MeaningError("its predicate is unknown, or its arguments do not fit")


def _states(names: Term) -> list[Term]:
    if isinstance(names, tuple) and names[0] == LIST and all(isinstance(n, str) for n in names):
        return [("stateid", name) for name in names[1:]]
    raise MeaningError("its last argument is not a list of names")


def _region(kind: str, region: Term, population: float, area: float) -> Iterator[Fact]:
    yield from [(kind, region), ("population", region, population)]
    yield from [("area", region, area), ("size", region, area)]
    if area:
        yield ("density", region, population / area)


def _located(kind: str, thing: Term, states: list[Term]) -> Iterator[Fact]:
    yield (kind, thing)
    yield from (("loc", thing, region) for region in [*states, _USA])


def _place(kind: str, name: str, home: str, elevation: float) -> Iterator[Fact]:
    place = ("placeid", name)
    yield from _located(kind, place, [("stateid", home)])
    yield from [("elevation", place, elevation), ("size", place, elevation)]


def _derived(facts: list[Fact]) -> Iterator[Fact]:
    """Yields what follows from several lines."""
    yield from (("const", value, value) for fact in facts for value in fact[1:])
    for measure, less, more in ("elevation", "lower", "higher"), ("len", "shorter", "longer"):
        measured = [fact[1:] for fact in facts if fact[0] == measure]
        for (thing, amount), (other, other_amount) in itertools.permutations(measured, 2):
            if amount < other_amount:
                yield from [(less, thing, other), (more, other, thing)]
    heights = {fact[1]: fact[2] for fact in facts if fact[0] == "elevation"}
    for point, best in ("high_point", max), ("low_point", min):
        if places := [fact[2] for fact in facts if fact[0] == point]:
            yield (point, _USA, best(places, key=heights.__getitem__))
