"""Rules that put a whole English question where another names an entity, for Prolog-style terms.

lakes in [peru]                 lake(A), loc(A, B), [const(B, countryid(peru))]
what is [the driest country]    answer(A, [driest(A, country(A))])
lakes in the driest country     lake(A), loc(A, B), driest(B, country(B))
"""

import collections
import dataclasses
import re
from collections.abc import Iterator, Mapping, Sequence

from data_pipeline.augment.recombination.queries import PrologQuery, kinds_of_nouns
from data_pipeline.augment.recombination.rules import Fillers, Gap, Rule
from data_pipeline.formalisms import Leaf, Tree, tree

# Starts the bindings of a nested question's variables, to keep them apart from those around it.
_NESTED = "nested "

# The binding of the one variable that a nested question has in common with the one around it.
SHARED = "shared"

_REQUEST = re.compile(
    r"(?:(?:can|could) you )?(?:(?:give|show|tell)(?: me)? |name |list )?"
    r"(?:(?:what|which) (?:is|are) |what ?'?s )?(?:all )?",
    re.IGNORECASE,
)
_WH = {"what", "which"}
_AUXILIARIES = {"do", "does"}
_NOT_VERBS = {"in", "of", "on", "with", "that", "which"}

ParsedPair = tuple[Sequence[str], Tree]


def nesting_rules(
    pairs: Sequence[ParsedPair], twins: Mapping[str, str]
) -> tuple[list[Rule], Fillers]:
    """Returns questions with a slot in place of an entity, and the phrases that fill such slots.

    In a phrase, each marker becomes its twin, to stay apart from those of the question around it.
    """
    queries = [(words, query) for words, meaning in pairs if (query := PrologQuery.of(meaning))]
    kinds = kinds_of_nouns([query for _, query in queries])
    phrases = collections.defaultdict(list)
    for words, query in queries:
        nouns = [noun for noun in query.properties[query.answer] if noun in kinds]
        if nouns and (said := _noun_phrase(words, nouns[0])):
            phrases[_category(kinds[nouns[0]])].append(_phrase(said, query, twins))
    hosts = (host for words, query in queries for host in _hosts(words, query))
    return [host for host in hosts if host.slots[0].category in phrases], phrases


def _category(kind: str) -> str:
    return f"{kind} phrase"


def _hosts(words: Sequence[str], query: PrologQuery) -> Iterator[Rule]:
    leaves = list(tree.leaves(query.meaning))
    for goal, variable, entity in query.constants:
        span = Rule(tuple(words), ()).find(entity.phrase)
        # In "towns called reno" the name is only a name, and a second mention would be orphaned.
        is_alone = sum(leaf.token == entity.token for leaf in leaves) == 1
        if not (span and is_alone) or query.properties[variable]:
            continue
        before, after = list(words[: span.start]), list(words[span.stop :])
        for article in ([entity.kind, "of"], ["the"]):
            if [word.lower() for word in before[-len(article) :]] == article:
                del before[-len(article) :]
        if after and after[0].lower() == entity.kind:
            del after[0]
        if before and before[-1].lower() in _WH:  # "which peru lake"
            continue
        slot, replaced = Gap(_category(entity.kind)), list(tree.leaves(goal))
        start = next(i for i, leaf in enumerate(leaves) if leaf is replaced[0])
        meaning: list[Leaf | Gap] = [_share(leaf, variable) for leaf in leaves]
        meaning[start : start + len(replaced)] = [slot]
        yield Rule((*before, slot, *after), tuple(meaning))


def _phrase(words: Sequence[str], query: PrologQuery, twins: Mapping[str, str]) -> Rule:
    def apart(leaf: Leaf) -> Leaf:
        if leaf.binding:
            leaf = dataclasses.replace(leaf, binding=_NESTED + leaf.binding)
        elif leaf.phrase in twins:
            token = leaf.token.replace(leaf.phrase, twins[leaf.phrase])
            leaf = dataclasses.replace(leaf, token=token, phrase=twins[leaf.phrase])
        return _share(leaf, _NESTED + query.answer)

    said = tuple(twins.get(word, word) for word in words)
    return Rule(said, tuple(map(apart, tree.leaves(query.goals))))


def _share(leaf: Leaf, variable: str) -> Leaf:
    return dataclasses.replace(leaf, binding=SHARED) if leaf.binding == variable else leaf


def _noun_phrase(words: Sequence[str], noun: str) -> Sequence[str]:
    """Returns the words that describe a question's answer, or none if its form is not known."""
    question = " ".join(words)
    if (request := _REQUEST.match(question)) and request[0]:
        return question[request.end() :].split()
    # "which dry lakes border peru" becomes "the dry lakes that border peru".
    lower = [word.lower() for word in words]
    end = next((i + 1 for i, word in enumerate(lower[:3]) if word.startswith(noun[:-1])), 0)
    if lower[0] not in _WH or not 0 < end < len(words) or lower[end] in _NOT_VERBS:
        return ()
    if lower[end] in ("is", "are") and lower[-1] in _NOT_VERBS:  # "which country is lima in"
        return ["the", *words[1:end], "that", *words[end + 1 : -1], words[end], words[-1]]
    is_inverted = lower[end] in _AUXILIARIES and "not" not in lower[end + 1 : end + 2]
    return ["the", *words[1:end], "that", *words[end + is_inverted :]]
