"""How the words of a span become a role's value: as typed, in another case, or converted."""

import collections
import unicodedata
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence

from data_pipeline import text
from data_pipeline.entities import phrases
from data_pipeline.formalisms.formalism import NUMBER
from data_pipeline.formalisms.frames import Frame, Value
from data_pipeline.grounding import UNKNOWN_VALUE
from data_pipeline.sampling import evenly_spaced
from data_pipeline.values import FORMS, Reader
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


def converts(slot: Slot) -> bool:
    """Returns whether a slot reads its words as a number, a date or a time."""
    return slot.source == "span" and slot.name not in _CASES


def written(
    words: str, form: str, kind: str, reader: Reader, synonyms: Mapping[str, str]
) -> str | None:
    """Returns the text of the value that some words give, or None if they can give none."""
    words = _composed(words)
    value = _CASES[form](words) if form in _CASES else reader.conversions(words).get(form)
    value = synonyms.get(" ".join(words.lower().split()), value)
    return value if kind != "number" or NUMBER.fullmatch(value or "") else None


def places(
    value: Value, form: str, pieces: Sequence[str], reader: Reader, synonyms: Mapping[str, str]
) -> list[tuple[int, int]]:
    """Returns each span that says a value, or a synonym of it."""
    return _spelled(value, form, pieces, reader) or _synonymous(value, pieces, synonyms)


def _synonymous(
    value: Value, pieces: Sequence[str], synonyms: Mapping[str, str]
) -> list[tuple[int, int]]:
    return [span for span, meant in phrases.synonyms_in(pieces, synonyms) if meant == value.text]


def _spelled(
    value: Value, form: str, pieces: Sequence[str], reader: Reader
) -> list[tuple[int, int]]:
    """Returns each span that says a value. Its case and spacing may differ."""
    if form not in _CASES:
        converted = reader.find_in_pieces(pieces)
        return [span for span, forms in converted if forms.get(form) == value.text]
    words, name = list(map(text.folded, pieces)), list(map(text.folded, text.pieces(value.text)))
    return text.find_phrase(name, words)


def learn(
    pairs: Iterable[tuple[Sequence[str], Frame]], reader: Reader, synonyms: Mapping[str, str]
) -> dict[tuple[str, str], str]:
    """Returns the form of each (role, kind) whose values are taken from the utterance."""
    values = collections.defaultdict(list)
    for pieces, root in pairs:
        for role, value in root.values():
            if value.kind == "literal" or value.text == UNKNOWN_VALUE:
                continue
            # A synonym counts as if the value itself had been said.
            is_synonym = _synonymous(value, pieces, synonyms)
            values[role, value.kind].append(
                (value, text.pieces(value.text) if is_synonym else pieces)
            )
    synonym_values = set(synonyms.values())
    return {
        key: form for key, uses in values.items() if (form := _form(uses, reader, synonym_values))
    }


def _form(
    values: Sequence[tuple[Value, Sequence[str]]], reader: Reader, synonym_values: Container[str]
) -> str | None:
    """Returns the form that fits most of a role's values, or None if they are to be constants.

    Each value comes with the pieces of its utterance. A role that has one of `synonym_values` is
    never taken for a closed set, since its synonyms must be read from the words.
    """
    sample = evenly_spaced(values, _MOST_VALUES_TO_TRY)
    is_string = values[0][0].kind == "string"
    votes = collections.Counter(f for pair in sample for f in set(_fitting(*pair, reader)))
    # Of two forms that fit equally well, the earlier is learned.
    form = max([*_CASES, *FORMS] if is_string else FORMS, key=votes.__getitem__)
    seen_once = [*collections.Counter(value for value, _ in values).values()].count(1)
    # Where synonyms or capitals lead to a few values, the user's words are not the value.
    is_coded = form == "upper" or (form in _CASES and votes[form] < 0.9 * len(sample))
    has_synonyms = any(value.text in synonym_values for value, _ in values)
    is_closed = is_coded and not has_synonyms and seen_once <= _MOST_NOVEL * len(values)
    return None if is_closed or votes[form] < _LEAST_SPOKEN * len(sample) else form


def _fitting(value: Value, pieces: Sequence[str], reader: Reader) -> Iterator[str]:
    """Yields each form in which some words of the utterance give the value."""
    for span in _spelled(value, "typed", pieces, reader):
        words = _composed(said(pieces, *span)).split()
        wanted = "".join(_composed(value.text).split())
        yield from (form for form, case in _CASES.items() if "".join(map(case, words)) == wanted)
    if any(map(str.isdigit, value.text)):
        for _, forms in reader.find_in_pieces(pieces):
            yield from (form for form, converted in forms.items() if converted == value.text)


def _composed(words: str) -> str:
    return unicodedata.normalize("NFC", words)
