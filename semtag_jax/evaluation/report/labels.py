"""Training pairs whose labels deserve a second look."""

from collections.abc import Callable, Sequence

from data_pipeline.formalisms import Formalism, Leaf, Role, tree
from data_pipeline.text import question_key
from semtag_jax.evaluation.measures import Prediction, was_given_out
from semtag_jax.evaluation.scoring import grouped

# A calibrated parser is wrong about one such answer in five, at most.
LEAST_CONFIDENCE = 0.8


def contradictions(pairs: Sequence[Prediction], formalism: Formalism) -> list[list[Prediction]]:
    """Returns groups of pairs that ask the same and mean otherwise, with one for each meaning.

    Either the question is the same and was said at the same time, or it differs only in the values
    that its meaning has, and the meanings differ in more than their values.
    """
    groups = []
    for alike in grouped(pairs, lambda pair: _pattern(pair, formalism)).values():
        if len(distinct := _distinct(alike, lambda m: _template(m, formalism))) > 1:
            groups.append(distinct)
    listed = {_question(pair) for group in groups for pair in group}
    for question, alike in grouped(pairs, _question).items():
        distinct = _distinct(alike, lambda m: _gist(m, formalism))
        if len(distinct) > 1 and question not in listed:
            groups.append(distinct)
    return groups


def suspects(
    lines: Sequence[Prediction], pairs: Sequence[Prediction], formalism: Formalism
) -> list[Prediction]:
    """Returns the lines in which a parser is sure of another meaning than the label.

    The template of that meaning must be some training pair's. Otherwise it is the parser that has
    strayed from the pairs, and not the label.
    """
    disputed = [
        line
        for line in lines
        if was_given_out(line) and not (line["normalized_match"] or line.get("execution"))
        if line.get("confidence", 0) >= LEAST_CONFIDENCE
    ]
    meanings = {pair["gold"] for pair in pairs} if disputed else set()
    known = {_template(meaning, formalism) for meaning in meanings}
    return [line for line in disputed if _template(line["prediction"], formalism) in known]


def _distinct(pairs: Sequence[Prediction], key: Callable[[str], str]) -> list[Prediction]:
    """Returns a pair for each key of their meanings. Equal texts are not compared, to save time."""
    written = {pair["gold"]: pair for pair in pairs}
    return list(({key(m): written[m] for m in written} if len(written) > 1 else written).values())


def _gist(meaning: str, formalism: Formalism) -> str:
    """Ignores the case of values, and the words that a notation only repeats from the question."""

    def plain(leaf: Leaf) -> str:
        if leaf.role is Role.ENTITY:
            return leaf.token.lower()
        return "" if leaf.phrase else leaf.token

    return formalism.normal_form(tree.respell(formalism.parse(meaning), plain))


def _template(meaning: str, formalism: Formalism) -> str:
    """Is `tree.template`, but ignores all that normalised match does."""

    def masked(leaf: Leaf) -> str:
        return leaf.kind if leaf.role is Role.ENTITY or leaf.phrase else leaf.token

    return formalism.normal_form(tree.respell(formalism.parse(meaning), masked))


def _question(pair: Prediction) -> object:
    return (
        question_key(pair["utterance"]),
        str(pair["entities"]),
        pair.get("table"),
        pair.get("now"),
    )


def _pattern(pair: Prediction, formalism: Formalism) -> object:
    """Returns the question with its meaning's values replaced by their kinds."""
    text = f" {question_key(pair['utterance'])} "
    for leaf in tree.entities(formalism.parse(pair["gold"])):
        if phrase := question_key(leaf.phrase):
            text = text.replace(f" {phrase} ", f" <{leaf.kind}> ")
    return text, pair.get("table")
