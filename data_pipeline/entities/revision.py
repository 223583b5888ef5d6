"""Changes which names a trained linker knows, without training it again."""

import dataclasses
import re
import unicodedata
from collections.abc import Callable, Collection, Sequence

from data_pipeline.entities import phrases
from data_pipeline.entities.entries import resolve
from data_pipeline.entities.finder import Finder, Sense, with_senses
from data_pipeline.entities.lexicon import Entry
from data_pipeline.entities.rules import RuleUse
from data_pipeline.formalisms import Leaf, Role

_LONGEST_NAME = 3
_SAMPLE_TEXT = "text"


def with_entries(finder: Finder, entries: Sequence[Entry]) -> Finder:
    """Adds names, such as the cells that a database has now."""
    known = [
        Leaf(sense.token, Role.ENTITY, sense.kind, key)
        for key, senses in finder.lexicon.items()
        for sense in senses
        if sense.source == "training"
    ]
    listed = resolve(entries, known, finder.formalism)
    constants = ((phrases.phrase_key(phrase), constant) for phrase, constant in listed)
    return dataclasses.replace(finder, lexicon=with_senses(finder.lexicon, "entry", constants))


def without_cells(finder: Finder) -> Finder:
    """Drops the entries that only spell their constant, as a database's do. Synonyms stay."""

    def is_cell(key: str, sense: Sense) -> bool:
        if sense.source != "entry":
            return False
        spelled = finder.formalism.constant(key, Leaf(sense.token, Role.ENTITY, sense.kind))
        return _letters(spelled) == _letters(sense.token)

    return _without(finder, is_cell)


def without_constants(finder: Finder, tokens: Collection[str]) -> Finder:
    """Drops all that training taught of some constants."""
    return _without(finder, lambda _, sense: sense.source != "entry" and sense.token in tokens)


def without_prose(finder: Finder) -> Finder:
    """Drops the training values of free text, such as messages. A span finds such a value."""
    kinds = {
        sense.kind
        for key, senses in finder.lexicon.items()
        for sense in senses
        if sense.source == "training" and len(key.split()) > _LONGEST_NAME
    }
    kinds &= finder.pointer.free_kinds - finder.pointer.capitalised_kinds

    def blank(use: RuleUse) -> RuleUse:
        """A rule keeps one training value, only to copy its quotes."""
        if use.kind not in kinds:
            return use
        return use._replace(like=use.constant(_SAMPLE_TEXT, finder.formalism).token)

    openings = [opening._replace(use=blank(opening.use)) for opening in finder.pointer.openings]
    return dataclasses.replace(
        _without(finder, lambda _, sense: sense.source != "entry" and sense.kind in kinds),
        rule_uses=[blank(use) for use in finder.rule_uses],
        pointer=dataclasses.replace(finder.pointer, openings=tuple(openings)),
    )


def _letters(phrase: str) -> str:
    """Ignores all that a key or a notation may change: case, quotes, spaces and plural s."""
    return re.sub(r"[\W_s]", "", unicodedata.normalize("NFC", phrase).casefold())


def _without(finder: Finder, is_dropped: Callable[[str, Sense], bool]) -> Finder:
    lexicon = {
        key: [sense for sense in senses if not is_dropped(key, sense)]
        for key, senses in finder.lexicon.items()
    }
    return dataclasses.replace(
        finder, lexicon={key: lexicon[key] for key in lexicon if lexicon[key]}
    )
