"""The built-in corpora as TensorFlow Datasets. Importing this module imports TensorFlow."""

import contextlib
import functools
import hashlib
import io
import json
import pathlib
from collections.abc import Iterator
from typing import Any

import tensorflow_datasets as tfds

from data_pipeline.corpora.corpus import Pinned
from data_pipeline.example import Example, Splits, moment
from data_pipeline.files import cache_folder, locks
from data_pipeline.table import Table

_TEXTS = ("utterance", "meaning", "category", "template")


class CorpusBuilder(tfds.core.GeneratorBasedBuilder):
    """One split of one corpus, such as `CorpusBuilder(ATIS_LAMBDA)`. It keeps the files' order."""

    # Raise this when a reader changes what it returns, or prepared copies go stale.
    VERSION = tfds.core.Version("1.3.0")

    def __init__(
        self,
        corpus: Pinned,
        split: str = "query",
        seed: int = 0,
        *,
        data_dir: str | pathlib.Path | None = None,
    ) -> None:
        # Otherwise TFDS looks for its own copy of the dataset online.
        tfds.core.utils.gcs_utils._is_gcs_disabled = True
        self._corpus, self._split, self._seed = corpus, split, seed
        tfds.disable_progress_bar()
        content = hashlib.sha256()
        for path in corpus.files(split):
            content.update(hashlib.sha256(path.read_bytes()).digest())
        name = f"{corpus.name}_{split}_{seed}_{content.hexdigest()[:12]}"
        self._root = pathlib.Path(data_dir or cache_folder() / "datasets") / name
        super().__init__(data_dir=self._root)

    def load(self) -> Splits:
        """Prepares the dataset unless it is cached, and reads every side."""
        # Jobs that share the cache prepare it one at a time.
        with locks.held(self._root, wait=True), contextlib.redirect_stdout(io.StringIO()):
            config = tfds.download.DownloadConfig(try_download_gcs=False)
            self.download_and_prepare(download_config=config)
        return {side: list(self._read(side)) for side in self.info.splits}

    def _read(self, side: str) -> Iterator[Example]:
        # Examples that share a table in the corpus share one object here too.
        table = functools.cache(lambda text: Table.from_json(json.loads(text)) if text else None)
        for batch in self.as_dataset(side, batch_size=1024).as_numpy_iterator():
            for row, context in enumerate(batch["context"]):
                pairs = zip(*(batch["entities"][n][row] for n in ("marker", "value")), strict=True)
                entities = tuple((marker.decode(), v.decode()) for marker, v in pairs if marker)
                texts = {name: batch[name][row].decode() for name in _TEXTS}
                now = moment(batch["now"][row].decode()) if batch["now"][row] else None
                yield Example(**texts, entities=entities, context=table(context), now=now)

    def _info(self) -> tfds.core.DatasetInfo:
        entity = {"marker": tfds.features.Text(), "value": tfds.features.Text()}
        features = {name: tfds.features.Text() for name in (*_TEXTS, "context", "now")}
        return tfds.core.DatasetInfo(
            builder=self,
            description=self._corpus.description,
            features=tfds.features.FeaturesDict(
                {**features, "entities": tfds.features.Sequence(entity)}
            ),
            supervised_keys=("utterance", "meaning"),
            disable_shuffling=True,
        )

    def _split_generators(self, dl_manager: Any) -> dict[str, Iterator[tuple[int, Any]]]:
        splits = self._corpus.load(self._split, self._seed)
        return {side: self._generate_examples(examples) for side, examples in splits.items()}

    def _generate_examples(self, examples: list[Example]) -> Iterator[tuple[int, Any]]:
        for index, example in enumerate(examples):
            entities = [{"marker": marker, "value": value} for marker, value in example.entities]
            texts = {name: getattr(example, name) for name in _TEXTS}
            context = json.dumps(example.context.to_json()) if example.context else ""
            now = example.now.isoformat() if example.now else ""
            yield index, {**texts, "entities": entities, "context": context, "now": now}
