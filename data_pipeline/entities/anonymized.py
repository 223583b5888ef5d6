"""Learns to link raw questions for a corpus that came with markers already in place."""

import collections
import dataclasses
import functools
import random
from collections.abc import Sequence

from data_pipeline.entities.learning import learn_linker
from data_pipeline.entities.lexicon import Entry
from data_pipeline.entities.linker import Linker
from data_pipeline.entities.markers import Marker, declared
from data_pipeline.example import Example
from data_pipeline.formalisms import Formalism, Leaf, Node, Tree
from data_pipeline.formalisms.tree import entities
from data_pipeline.text import tokenize


def learn_marker_linker(
    examples: Sequence[Example], formalism: Formalism, entries: Sequence[Entry] = ()
) -> Linker:
    """Returns a linker that writes the corpus's own markers, learned from `Example.entities`.

    A marker's kind is its name without the number. Where meanings write a marker in quotes,
    `Reading.constants` holds that token as well as the bare word. Such a corpus does not record
    how a value was said, so a value is taken to be said as `entries` of its kind say, if any do.
    """
    spellings: dict[str, str] = {}
    marked = declared(formalism, examples)
    named = functools.cache(lambda meaning: entities(marked.canonical(marked.parse(meaning))))
    sayings = collections.defaultdict(list)
    for entry in entries:
        sayings[entry.kind, entry.constant].append(entry.phrase)
    chooser = random.Random(0)

    def say(marker: str, value: str) -> str:
        return chooser.choice(sayings.get((Marker.of(marker).prefix, value), [value]))

    def restore(example: Example) -> tuple[list[str], Tree]:
        values = dict(example.entities)

        def fill(leaf: Leaf) -> Tree:
            marker = leaf.token.strip("\"'%")
            if not values.get(marker):
                return Leaf(leaf.token)  # The corpus leaves its other constants to the parser.
            kind, value = Marker.of(marker).prefix, values[marker]
            spellings.setdefault(kind, leaf.token.replace(marker, "{}"))
            token = formalism.constant(value, leaf)
            return Leaf(token, leaf.role, kind, value, leaf.implies)

        said = (say(w, values[w]) if values.get(w) else w for w in tokenize(example.utterance))
        # Learning reads only the entities of a meaning, not its structure.
        return tokenize(" ".join(said)), Node(tuple(map(fill, named(example.meaning))))

    pairs = [restore(example) for example in examples]
    linker = learn_linker(pairs, formalism, entries, kinds=spellings, spans=False)
    finder = dataclasses.replace(linker._finder, prefixes={kind: kind for kind in spellings})
    return dataclasses.replace(linker, _finder=finder, _spellings=spellings)
