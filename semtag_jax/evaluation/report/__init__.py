"""A run, or the comparison of two, as one offline page. docs/experiments.md describes both."""

import pathlib
from typing import Any

import jinja2
from etils import epath

from data_pipeline.batches import Instance
from data_pipeline.corpora import demo
from data_pipeline.files import folders, paths
from semtag_jax.evaluation import scoring
from semtag_jax.evaluation.predictions import Review, Side, held_out
from semtag_jax.evaluation.report import (
    comparison,
    curves,
    diagnosis,
    lexicon,
    maps,
    mistakes,
    questions,
    scores,
)
from semtag_jax.families.ensemble import weights_must_fit
from semtag_jax.prediction import Parser
from semtag_jax.runs import current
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
_PAGES.filters["steps"] = questions.steps


def write(
    workdir: paths.Name, *, against: paths.Name | None = None, parser: Parser | None = None
) -> pathlib.Path | epath.Path:
    """Writes report.html in a finished run's folder, and returns its path.

    With `against`, another run with the same test pairs, the page is comparison.html. `parser` is
    the run's own, if it is loaded already.
    """
    name = run_folder.REPORT if against is None else run_folder.COMPARISON

    def rendered(folder: RunFolder) -> str:
        synthetic = folder.settings().data.corpus == demo.DEMO.name
        if against is None:
            content = _report(folder, parser or Parser.load(folder.path, scored=True))
        else:
            content = current.read(against, lambda other: _comparison(folder, other))
        return _PAGES.get_template(name).render(content, synthetic=synthetic)

    paths.write_atomically(page := paths.parse(workdir) / name, current.read(workdir, rendered))
    return page if paths.is_remote(page) else pathlib.Path(page)


@weights_must_fit()
def _report(folder: RunFolder, parser: Parser) -> dict[str, Any]:
    sides, review = held_out(folder), Review.read(folder)
    with folder.reading(name := "tagged/train.jsonl"):
        learned = lexicon.learned(train := folder.read(name))
    shown = sides[0].name if sides else "train"
    with folder.reading(name := f"tagged/{shown}.jsonl"):
        lines = folder.read(name) if sides else train
        examples = maps.choose([Instance(**fields) for fields in lines])
    attention, heads = maps.attention(parser, examples)
    tokenize = parser.preprocessor.formalism.tokenize
    scored, data = list(sides), parser.settings.data
    if review and review.folds:
        scored.insert(
            0, Side(diagnosis.CROSS_VALIDATION, review.lines, scoring.summarize(review.lines))
        )
    return {
        "name": current.name(folder),
        "config": parser.settings,
        "files": [pathlib.PurePath(f).name for f in (data.train, *folders.listed(data.path)) if f],
        "scored_pairs": len(train),
        "diagnosis": diagnosis.diagnose(folder, parser, sides, review),
        "sides": [scores.breakdown(side, tokenize) for side in scored],
        "curves": curves.draw(folder),
        "maps_side": shown,
        "parses": questions.choose(sides[0].lines) if sides else [],
        "alignments": maps.alignments(parser, examples),
        "attention": attention,
        "heads": heads,
        "lexicon": learned,
        "rules": parser.predictors[0].learned_rules(),
    }


def _comparison(first: RunFolder, second: RunFolder) -> dict[str, Any]:
    pairs = comparison.paired_sides(first, second)
    return {
        "runs": [(current.name(folder), folder.settings()) for folder in (first, second)],
        "sides": [(a, comparison.contrasts(a, b)) for a, b in pairs],
        "mistakes": {
            "A": mistakes.listing(comparison.disagreements(pairs)),
            "B": mistakes.listing(comparison.disagreements([(b, a) for a, b in pairs])),
        },
    }
