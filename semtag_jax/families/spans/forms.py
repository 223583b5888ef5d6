"""How the words of a span become a role's value: as typed, in another case, or computed."""

import collections
import unicodedata
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from data_pipeline import text
from data_pipeline.entities import current_names, phrases
from data_pipeline.formalisms.formalism import NUMBER
from data_pipeline.formalisms.frames import Frame, Value
from data_pipeline.grounding import UNKNOWN_VALUE
from data_pipeline.sampling import evenly_spaced
from data_pipeline.schemas import Argument
from data_pipeline.text import Extent
from data_pipeline.values import mentions
from data_pipeline.values.mentions import Hint, Mention
from semtag_jax.families.spans.parts import Slot, said

_CASES: dict[str, Callable[[str], str]] = {
    "typed": str,
    "lower": str.lower,
    "upper": str.upper,
    "title": str.title,
}
# If the utterances say a smaller share of a role's values than this, they say them by chance.
_LEAST_SPOKEN = 0.2
# A role's set of values looks closed if no larger share of them was seen only once.
_MOST_NOVEL = 0.02
_MOST_VALUES_TO_TRY = 300
# With fewer values than this, one label's argument takes the form of its namesakes in the others.
_ENOUGH_FOR_ITS_OWN = 3


class Utterance(NamedTuple):
    """The pieces of an utterance, and the numbers, dates, times and durations among them."""

    pieces: Sequence[str]
    mentions: Sequence[Mention]


class Place(NamedTuple):
    """One argument of one label, and the `Value.kind` that fills it."""

    label: str
    role: str
    kind: str


_Use = tuple[Value, Utterance]


def converts(slot: Slot) -> bool:
    """Returns whether a slot reads its words as a number, a date, a time or a duration."""
    return slot.source == "span" and slot.name not in _CASES


def copies(slot: Slot) -> bool:
    """Returns whether a slot's value is the text of its words."""
    return slot.source == "span" and slot.name in _CASES


def written(
    slot: Slot, span: Extent, utterance: Utterance, synonyms: Mapping[str, str]
) -> str | None:
    """Returns the text of the value that some pieces give, or None if they can give none."""
    words = _composed(said(utterance.pieces, *span))
    if converts(slot):
        values = (m.forms.get(slot.name) for m in utterance.mentions if m.span == span)
        value = next(filter(None, values), None)
    else:
        value = _CASES[slot.name](words)
    value = synonyms.get(" ".join(words.lower().split()), value)
    return value if slot.kind != "number" or NUMBER.fullmatch(value or "") else None


def places(
    value: Value, form: str, utterance: Utterance, synonyms: Mapping[str, str]
) -> list[Extent]:
    """Returns each span that says a value, a synonym of it, or failing those a near spelling."""
    pieces = utterance.pieces
    if form not in _CASES:
        spans = [m.span for m in utterance.mentions if gives(m, form, value)]
        return spans or _synonymous(value, pieces, synonyms)
    spans = _spelled(value, pieces) or _synonymous(value, pieces, synonyms)
    return spans or current_names.spans_saying(value.text, pieces)


def learn(
    pairs: Iterable[tuple[Utterance, Frame]],
    synonyms: Mapping[str, str],
    arguments: Mapping[tuple[str, str], Argument],
) -> dict[Place, str]:
    """Returns the form of each place whose values are taken from the utterance.

    `arguments` has what a schema says of each (label, role). It may have some that no pair uses.
    """
    uses, namesakes = collections.defaultdict(list), collections.defaultdict(list)
    for utterance, root in pairs:
        for place, value in _values(root):
            # A synonym counts as if the value itself had been said.
            is_synonym = _synonymous(value, utterance.pieces, synonyms)
            use = value, Utterance(text.pieces(value.text), ()) if is_synonym else utterance
            uses[place].append(use)
            namesakes[place.role, place.kind].append(use)
    used = {place[:2] for place in uses}
    for (label, role), argument in arguments.items():
        if (label, role) not in used and (kind := _kind(argument)):
            uses[Place(label, role, kind)] = []

    synonym_values = set(synonyms.values())
    shared = {key: _form(namesakes[key], key[0], None, synonym_values) for key in namesakes}
    forms = {}
    for place, place_uses in uses.items():
        form = shared.get((place.role, place.kind))
        if schema := arguments.get((place.label, place.role)):
            form = _form(place_uses, place.role, schema, synonym_values)
        elif form and form not in _CASES and len(place_uses) >= _ENOUGH_FOR_ITS_OWN:
            form = _form(place_uses, place.role, None, synonym_values) or form
        if form:
            forms[place] = form
    return forms


def _values(root: Frame) -> Iterator[tuple[Place, Value]]:
    for frame in root.walk():
        for role, value in frame.arguments:
            if isinstance(value, Value) and value.kind != "literal" and value.text != UNKNOWN_VALUE:
                yield Place(frame.label, role, value.kind), value


def _kind(argument: Argument) -> str | None:
    """Returns the `Value.kind` of an argument, unless words cannot give it."""
    kinds = {"integer": "number", "number": "number", "string": "string", "": "string"}
    return kinds.get(argument.type)


def _form(
    uses: Sequence[_Use], role: str, argument: Argument | None, synonym_values: Container[str]
) -> str | None:
    """Returns the form that fits most of some values, or None if they are to be constants.

    A role that has one of `synonym_values` is never taken for a closed set, since its synonyms must
    be read from the words.
    """
    sample = evenly_spaced(uses, _MOST_VALUES_TO_TRY)
    is_string = (uses[0][0].kind if uses else argument and _kind(argument)) == "string"
    if argument and argument.enum and is_string:
        return None
    hint = Hint(role, argument.description, argument.type, argument.format) if argument else Hint()
    numeric = [(said.mentions, v.text) for v, said in sample if any(map(str.isdigit, v.text))]
    computed = mentions.choose_form(numeric, hint)
    explained = sum(any(gives(m, computed, v) for m in said.mentions) for v, said in sample)
    votes = collections.Counter(form for use in sample for form in set(_fitting_cases(*use)))
    case = max(_CASES, key=votes.__getitem__)  # Of two that fit equally well, the earlier is taken.
    is_asked_for = bool(argument and mentions.choose_form([], hint))
    if computed and (not is_string or explained + is_asked_for > votes[case]):
        return computed if is_asked_for or explained >= _LEAST_SPOKEN * len(sample) else None
    if not is_string:
        return None
    seen_once = [*collections.Counter(value for value, _ in uses).values()].count(1)
    # Where synonyms or capitals lead to a few values, the user's words are not the value.
    spoken = sum(bool(places(value, case, utterance, {})) for value, utterance in sample)
    is_coded = case == "upper" or spoken < 0.9 * len(sample)
    has_synonyms = any(value.text in synonym_values for value, _ in uses)
    is_closed = is_coded and not has_synonyms and seen_once <= _MOST_NOVEL * len(uses)
    return None if is_closed or spoken < _LEAST_SPOKEN * len(sample) else case


def gives(mention: Mention, form: str | None, value: Value) -> bool:
    """Returns whether a mention is a value in some form. The number 2.0 is the number 2."""
    given = mention.forms.get(form or "")
    if given and value.kind == "number" and NUMBER.fullmatch(given):
        return float(given) == float(value.text)
    return given == value.text


def _synonymous(value: Value, pieces: Sequence[str], synonyms: Mapping[str, str]) -> list[Extent]:
    return [span for span, meant in phrases.synonyms_in(pieces, synonyms) if meant == value.text]


def _spelled(value: Value, pieces: Sequence[str]) -> list[Extent]:
    """Returns each span that says a value. Its case and spacing may differ."""
    words, name = list(map(text.folded, pieces)), list(map(text.folded, text.pieces(value.text)))
    return text.find_phrase(name, words)


def _fitting_cases(value: Value, utterance: Utterance) -> Iterator[str]:
    """Yields each case in which some words of the utterance give the value."""
    for span in _spelled(value, utterance.pieces):
        words = _composed(said(utterance.pieces, *span)).split()
        wanted = "".join(_composed(value.text).split())
        yield from (form for form, case in _CASES.items() if "".join(map(case, words)) == wanted)


def _composed(words: str) -> str:
    return unicodedata.normalize("NFC", words)
