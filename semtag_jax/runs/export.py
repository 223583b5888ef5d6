"""Writes a run's tagged pairs as line-parallel text, so that its tagger can feed any parser."""

import re
from collections.abc import Iterable

from etils import epath

from data_pipeline import InputError
from data_pipeline.files import paths
from semtag_jax import run_folder
from semtag_jax.run_folder import RunFolder

_FIELDS = {"word": "words", "tag": "tags", "predicate": "tokens", "column": "columns"}


def export(workdir: epath.Path, output: epath.Path) -> list[epath.Path]:
    """Writes `{train,valid,test}.word-predicate.{word,tag,predicate}`, and returns their paths."""
    folder = RunFolder(workdir)
    folder.read(run_folder.METRICS)  # Refuses a run that has not finished.
    if not folder.settings().has_tagger:
        raise InputError(f"{workdir} has no tagger. Export a run with the `st` or `as` preset.")
    texts = {
        output / f"{'valid' if side == 'dev' else side}.word-predicate.{suffix}": "".join(
            _line(instance[field]) for instance in instances
        )
        for side, instances in folder.sides("tagged").items()
        for suffix, field in _FIELDS.items()
        if instances[0].get(field)
    }
    for path in filter(lambda path: path.exists(), texts):
        raise InputError(f"{path} exists already. Delete it, or use another --output.")
    for path, text in texts.items():
        paths.write_atomically(path, text)
    return list(texts)


def _line(items: Iterable[str | None]) -> str:
    """A space inside a token, as in 'new york', becomes ▁ so that the line splits correctly."""
    return " ".join(re.sub(r"\s", "▁", item or "null") for item in items) + "\n"
