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
    sides = "train", *folder.read(run_folder.METRICS)
    if not folder.settings().has_tagger:
        raise InputError(f"{workdir} has no tagger. Export a run with the `st` or `as` preset.")
    texts = {}
    for side in sides:
        stem = f"{'valid' if side == 'dev' else side}.word-predicate"
        with folder.reading(name := f"tagged/{side}.jsonl"):
            instances = folder.read(name)
            for suffix, field in _FIELDS.items():
                if field == "words" or instances[0].get(field):
                    texts[output / f"{stem}.{suffix}"] = "".join(_line(i[field]) for i in instances)
    existing = [path for path in texts if path.exists()]
    for path in existing:  # An export that was killed may have named some of its files.
        if len(existing) == len(texts) or path.read_bytes() != texts[path].encode():
            raise InputError(f"{path} exists already. Delete it, or use another --output.")
    paths.write_together(texts)
    return list(texts)


def _line(items: Iterable[str | None]) -> str:
    """A space inside a token, as in 'new york', becomes ▁ so that the line splits correctly."""
    return " ".join(re.sub(r"\s", "▁", item or "null") for item in items) + "\n"
