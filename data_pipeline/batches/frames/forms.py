"""How the words of a span become a role's value: as typed, in another case, or converted."""

import collections
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from data_pipeline import text
from data_pipeline.batches.frames.parts import said
from data_pipeline.formalisms.formalism import NUMBER
from data_pipeline.formalisms.frames import Frame, Value
from data_pipeline.linking.values import FORMS, Reader, clock
from data_pipeline.linking.words import Words

_CASES: dict[str, Callable[[str], str]] = {
    "typed": str,
    "lower": str.lower,
    "upper": str.upper,
    "title": str.title,
}
_MOST_PIECES_IN_A_TIME = 7
# A role whose values are spoken more rarely is spoken by chance.
_LEAST_SPOKEN = 0.2
# A role's set of values looks closed if no larger share of them was seen only once.
_MOST_NOVEL = 0.02


def written(words: str, form: str, kind: str, reader: Reader) -> str | None:
    """Returns the text of the value that some words give, or None if they can give none."""
    value = _CASES[form](words) if form in _CASES else reader.conversions(words).get(form)
    return value if kind != "number" or NUMBER.fullmatch(value or "") else None


def places(value: Value, form: str, pieces: Sequence[str], reader: Reader) -> list[tuple[int, int]]:
    """Returns each span that says a value. Its case and spacing may differ."""
    if form not in _CASES:
        return [span for span, each in _converted(pieces, reader) if each.get(form) == value.text]
    words, name = list(map(text.folded, pieces)), list(map(text.folded, text.pieces(value.text)))
    spans = ((start, start + len(name)) for start in range(len(words) if name else 0))
    return [(start, end) for start, end in spans if words[start:end] == name]


def learn(
    pairs: Iterable[tuple[Sequence[str], Frame]], reader: Reader
) -> dict[tuple[str, str], str]:
    """Returns the form of each (role, kind) whose values are taken from the utterance."""
    values = collections.defaultdict(list)
    for pieces, root in pairs:
        for role, value in root.values():
            if value.kind != "literal":
                values[role, value.kind].append((value, pieces))
    return {key: form for key, found in values.items() if (form := _form(found, reader))}


def _form(values: Sequence[tuple[Value, Sequence[str]]], reader: Reader) -> str | None:
    sample, is_string = values[:: len(values) // 300 + 1], values[0][0].kind == "string"
    votes = collections.Counter(f for pair in sample for f in set(_fitting(*pair, reader)))
    # Of two forms that fit equally well, the earlier is learned.
    form = max([*_CASES, *FORMS] if is_string else FORMS, key=votes.__getitem__)
    seen_once = [*collections.Counter(value for value, _ in values).values()].count(1)
    # Where synonyms or capitals lead to a few values, the user's words are not the value.
    is_coded = form == "upper" or (form in _CASES and votes[form] < 0.9 * len(sample))
    is_closed = is_coded and seen_once <= _MOST_NOVEL * len(values)
    return None if is_closed or votes[form] < _LEAST_SPOKEN * len(sample) else form


def _fitting(value: Value, pieces: Sequence[str], reader: Reader) -> Iterator[str]:
    for span in places(value, "typed", pieces, reader):
        words, wanted = said(pieces, *span).split(), "".join(value.text.split())
        yield from (form for form, case in _CASES.items() if "".join(map(case, words)) == wanted)
    if any(map(str.isdigit, value.text)):
        for _, each in _converted(pieces, reader):
            yield from (form for form, converted in each.items() if converted == value.text)


def _converted(
    pieces: Sequence[str], reader: Reader
) -> Iterator[tuple[tuple[int, int], Mapping[str, str]]]:
    yield from reader.find(Words(list(map(str.strip, pieces)), "".join(pieces)))
    for start in (place for place, piece in enumerate(pieces) if clock.forms(piece)):
        for end in range(start + 1, min(start + _MOST_PIECES_IN_A_TIME, len(pieces)) + 1):
            yield (start, end), clock.forms(said(pieces, start, end))
