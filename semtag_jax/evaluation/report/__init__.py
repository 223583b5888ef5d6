"""A run, or the comparison of two, as one offline page. docs/experiments.md describes both."""

import pathlib
from typing import Any

import jinja2
from etils import epath

from data_pipeline.batches import Instance
from data_pipeline.corpora import demo
from data_pipeline.files import paths
from semtag_jax.evaluation.predictions import held_out
from semtag_jax.evaluation.report import (
    comparison,
    curves,
    lexicon,
    maps,
    mistakes,
    questions,
    scores,
)
from semtag_jax.families.ensemble import weights_must_fit
from semtag_jax.prediction import Parser
from semtag_jax.runs import folder as run_folder
from semtag_jax.runs.folder import RunFolder

_PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader(__name__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_PAGES.filters |= {"pieces": questions.pieces, "arcs": questions.arcs, "room": questions.room}


def write(
    workdir: paths.Name, *, against: paths.Name | None = None, parser: Parser | None = None
) -> pathlib.Path | epath.Path:
    """Writes report.html in a finished run's folder, and returns its path.

    With `against`, another run with the same test pairs, the page is comparison.html. `parser` is
    the run's own, if it is loaded already.
    """
    folder = RunFolder(workdir)
    synthetic = folder.settings().data.corpus == demo.DEMO.name
    if against is None:
        parser = parser or Parser.load(folder.path, scored=True)
        name, content = run_folder.REPORT, _report(folder, parser)
    else:
        name, content = run_folder.COMPARISON, _comparison(folder, RunFolder(against))
    folder.write(name, _PAGES.get_template(name).render(content, synthetic=synthetic))
    page = folder.path / name
    return page if paths.is_remote(page) else pathlib.Path(page)


@weights_must_fit()
def _report(folder: RunFolder, parser: Parser) -> dict[str, Any]:
    sides = held_out(folder)
    with folder.reading(name := "tagged/train.jsonl"):
        learned = lexicon.learned(train := folder.read(name))
    shown = sides[0].name if sides else "train"
    with folder.reading(name := f"tagged/{shown}.jsonl"):
        lines = folder.read(name) if sides else train
        examples = maps.choose([Instance(**fields) for fields in lines])
    attention, heads = maps.attention(parser, examples)
    tokenize = parser.preprocessor.formalism.tokenize
    return {
        "config": parser.settings,
        "training_pairs": len(train),
        "sides": [scores.breakdown(side, tokenize) for side in sides],
        "curves": curves.draw(folder),
        "maps_side": shown,
        "parses": questions.choose(sides[0].lines) if sides else [],
        "alignments": maps.alignments(parser, examples),
        "attention": attention,
        "heads": heads,
        "lexicon": learned,
        "mistakes": mistakes.listing({side.name: side.wrong() for side in sides}),
    }


def _comparison(first: RunFolder, second: RunFolder) -> dict[str, Any]:
    pairs = comparison.paired_sides(first, second)
    return {
        "runs": [(folder.path.resolve().name, folder.settings()) for folder in (first, second)],
        "sides": [(a, comparison.contrasts(a, b)) for a, b in pairs],
        "mistakes": mistakes.listing(comparison.disagreements(pairs)),
    }
