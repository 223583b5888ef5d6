"""Training pairs whose labels deserve a second look."""

from collections.abc import Sequence

from data_pipeline.formalisms import Formalism, tree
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
        by_template = grouped(alike, lambda pair: pair["template"])
        if len(by_template) > 1:
            groups.append([same[0] for same in by_template.values()])
    listed = {_question(pair) for group in groups for pair in group}
    for question, alike in grouped(pairs, _question).items():
        if question not in listed and len({pair["gold"] for pair in alike}) > 1:
            meanings = grouped(alike, lambda p: formalism.normal_form(formalism.parse(p["gold"])))
            if len(meanings) > 1:
                groups.append([same[0] for same in meanings.values()])
    return groups


def suspects(
    lines: Sequence[Prediction], pairs: Sequence[Prediction], formalism: Formalism
) -> list[Prediction]:
    """Returns the lines in which a parser is sure of another meaning than the label.

    The template of that meaning must be some training pair's. Otherwise it is the parser that has
    strayed from the pairs, and not the label.
    """

    def template(meaning: str) -> str:
        return tree.template(formalism.parse(meaning))

    disputed = [
        line
        for line in lines
        if was_given_out(line) and not (line["normalized_match"] or line.get("execution"))
        if line["confidence"] >= LEAST_CONFIDENCE
    ]
    known = set(map(template, {pair["gold"] for pair in pairs})) if disputed else set()
    return [line for line in disputed if template(line["prediction"]) in known]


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
