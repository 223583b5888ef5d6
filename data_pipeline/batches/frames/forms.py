"""How the words of a span become a role's value: as typed, in another case, or converted."""

import collections
from collections.abc import Callable, Iterable, Iterator, Sequence

from data_pipeline import text
from data_pipeline.batches.frames.parts import said
from data_pipeline.formalisms.formalism import NUMBER
from data_pipeline.formalisms.frames import Frame, Value

# Of two forms that fit the pairs equally well, the earlier is learned.
_CASES: dict[str, Callable[[str], str]] = {
    "typed": str,
    "lower": str.lower,
    "upper": str.upper,
    "title": str.title,
}
_MOST_CONVERTED_PIECES = 8
# A role whose values are spoken more rarely is spoken by chance.
_LEAST_SPOKEN = 0.2
# A role's set of values looks closed if no larger share of them was seen only once.
_MOST_NOVEL = 0.02


def conversions(words: str) -> dict[str, str]:
    return {"number": words} if NUMBER.fullmatch(words) else {}


def written(words: str, form: str, kind: str) -> str | None:
    """Returns the text of the value that some words give, or None if they can give none."""
    value = _CASES[form](words) if form in _CASES else conversions(words).get(form)
    return value if kind != "number" or NUMBER.fullmatch(value or "") else None


def places(value: Value, form: str, pieces: Sequence[str]) -> list[tuple[int, int]]:
    """Returns each span that says a value. Its case and spacing may differ."""
    if form not in _CASES:
        return [span for span, each in _converted(pieces) if each.get(form) == value.text]
    words, name = list(map(text.folded, pieces)), list(map(text.folded, text.pieces(value.text)))
    spans = ((start, start + len(name)) for start in range(len(words) if name else 0))
    return [(start, end) for start, end in spans if words[start:end] == name]


def learn(pairs: Iterable[tuple[Sequence[str], Frame]]) -> dict[tuple[str, str], str]:
    """Returns the form of each (role, kind) whose values are taken from the utterance."""
    values = collections.defaultdict(list)
    for pieces, root in pairs:
        for role, filler in (argument for frame in root.walk() for argument in frame.arguments):
            if isinstance(filler, Value) and filler.kind != "literal":
                values[role, filler.kind].append((filler, pieces))
    return {key: form for key, found in values.items() if (form := _form(found))}


def _form(values: Sequence[tuple[Value, Sequence[str]]]) -> str | None:
    votes = collections.Counter(dict.fromkeys(_CASES, 0))
    sample = values[:: len(values) // 300 + 1]
    for value, pieces in sample:
        votes.update(set(_fitting(value, pieces)))
    form, count = votes.most_common(1)[0]
    seen_once = [*collections.Counter(value for value, _ in values).values()].count(1)
    # Where synonyms or capitals lead to a few values, the user's words are not the value.
    is_coded = form == "upper" or (form in _CASES and count < 0.9 * len(sample))
    is_closed = is_coded and seen_once <= _MOST_NOVEL * len(values)
    is_closed &= values[0][0].kind == "string"
    return None if is_closed or count < _LEAST_SPOKEN * len(sample) else form


def _fitting(value: Value, pieces: Sequence[str]) -> Iterator[str]:
    for span in places(value, "typed", pieces):
        words, wanted = said(pieces, *span).split(), "".join(value.text.split())
        yield from (form for form, case in _CASES.items() if "".join(map(case, words)) == wanted)
    if any(map(str.isdigit, value.text)):
        for _, each in _converted(pieces):
            yield from (form for form, converted in each.items() if converted == value.text)


def _converted(pieces: Sequence[str]) -> Iterator[tuple[tuple[int, int], dict[str, str]]]:
    for start in range(len(pieces)):
        for end in range(start + 1, min(start + _MOST_CONVERTED_PIECES, len(pieces)) + 1):
            yield (start, end), conversions(said(pieces, start, end))
