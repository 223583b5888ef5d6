"""Finds the words of a question that gave each value of its meaning."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from data_pipeline.batches import Preprocessor
from data_pipeline.formalisms import Leaf, Role, Tree, tree
from data_pipeline.grounding import Matching
from data_pipeline.text import Extent, Span
from data_pipeline.values import Reader, cues


def of_values(
    question: str, spans: Sequence[Span], meaning: Tree, preprocessor: Preprocessor
) -> dict[int, Span]:
    """Returns the words of each value that has some, by its position among the meaning's leaves.

    The parser's own `spans` come first. A value that has none is looked for as the checks of
    grounding look for it, and then its span's role is "".
    """
    values = dict(_values(meaning))
    places = _paired(values, spans)
    reader = preprocessor.support.reader if preprocessor.support else Reader()
    matching = Matching.of(question, meaning, reader, preprocessor.utterances)
    taken = list(spans)
    for position in sorted(values.keys() - places.keys()):
        for extent in _candidates(values[position], matching, preprocessor):
            start, end = matching.words.characters(extent)
            if not any(start < span.end and span.start < end for span in taken):
                places[position] = Span("", question[start:end], start, end)
                taken.append(places[position])
                break
    return dict(sorted(places.items()))


def _values(meaning: Tree) -> Iterator[tuple[int, Leaf]]:
    """Yields the entities, and each true or false as `Matching.constants` has it."""
    key = ""
    for position, leaf in enumerate(tree.leaves(meaning)):
        if leaf.role is Role.ENTITY:
            yield position, leaf
        elif leaf.token.lower() in ("true", "false"):
            yield position, Leaf(leaf.token, Role.ENTITY, implies=key)
        elif leaf.role is Role.SYMBOL:
            key = leaf.token


def _paired(values: Mapping[int, Leaf], spans: Sequence[Span]) -> dict[int, Span]:
    """Pairs values with spans from left to right, by the surest evidence first."""
    evidence: Sequence[Callable[[Leaf, Span], bool]] = (
        lambda leaf, span: _spells(span, leaf) and span.role == leaf.kind,
        lambda leaf, span: _spells(span, leaf),
        lambda leaf, span: span.role == leaf.kind,
        lambda leaf, span: bool(leaf.implies) and span.role.endswith(leaf.implies),
    )
    places: dict[int, Span] = {}
    for belong_together in evidence:
        for position, leaf in values.items():
            free = (span for span in spans if span not in places.values())
            found = next((span for span in free if belong_together(leaf, span)), None)
            if found and position not in places:
                places[position] = found
    return places


def _spells(span: Span, leaf: Leaf) -> bool:
    return span.text.casefold() == leaf.phrase.casefold()


def _candidates(leaf: Leaf, matching: Matching, preprocessor: Preprocessor) -> list[Extent]:
    """Returns the words that say a value, or else those that most stood for it in training."""
    if said := matching.places.get(leaf):
        return said
    counts = preprocessor.grounds.closed_sets.supporters(leaf) if preprocessor.grounds else {}
    support = [counts.get(cues.key(word), 0) for word in matching.words]
    most = max(support, default=0)
    return [(at, at + 1) for at, count in enumerate(support) if count == most > 0]
