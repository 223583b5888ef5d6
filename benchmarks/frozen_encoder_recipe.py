"""The simple baseline for tool calls: a frozen sentence encoder, and linear classifiers on it.

python benchmarks/frozen_encoder_recipe.py [--corpus=slurp] [--record=FILE]

The off-topic requests are those of CLINC150's `oos_test`, whichever the corpus.
"""

import contextlib
import datetime
import functools
import itertools
import json
import pathlib
import re
import statistics
import sys
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import dateparser
import numpy as np
import scipy.sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from text_to_num import text2num

sys.path.insert(0, str(pathlib.Path(__file__).parents[1]))

from benchmarks import recording
from data_pipeline import DataSettings, text
from data_pipeline.corpora import clinc
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.example import Example
from data_pipeline.schemas import Argument, Tool, Tools
from semtag_jax.encoders.encoder import Pretrained, locate
from semtag_jax.encoders.frozen import Frozen

_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_CLOCK_FORMATS = {"date": "%Y-%m-%d", "time": "%H:%M"}
_LONGEST_VALUE = 8  # In pieces.
_OUTSIDE = ""
# These two were chosen on `slurp.tuning_rows`. Most words fill no slot, so the tagger's
# probability of that is scaled down, and a word's vector loses some of its sentence's.
_OUTSIDE_WEIGHT = 0.1
_SENTENCE_SHARE = 0.5


class Sentence(NamedTuple):
    """An utterance's pieces, its vector, and each piece's vector beside its neighbours'."""

    pieces: Sequence[str]
    vector: np.ndarray
    windows: np.ndarray


def encode(encoder: Pretrained, utterances: Sequence[str]) -> list[Sentence]:
    pieces = [text.pieces(utterance) for utterance in utterances]
    embedded = [encoder.embed([piece.strip() for piece in row]) for row in pieces]
    sentences = []
    for said, row in zip(pieces, Frozen(encoder).through(slice(None), embedded), strict=True):
        states = np.asarray(row["states"])
        is_owner = row["owners"] == np.arange(1, len(said) + 1)[:, None]
        words = np.pad(_unit(is_owner @ states), ((1, 1), (0, 0)))
        vector = _unit(states.mean(axis=0))
        windows = np.hstack([words[1:-1] - _SENTENCE_SHARE * vector, words[:-2] / 2, words[2:] / 2])
        sentences.append(Sentence(said, vector, windows))
    return sentences


class Recipe:
    """Classifies the tool, and tags each word with one of its arguments or with none.

    An enum or a boolean that no word is tagged with is classified from the sentence's vector.
    """

    def __init__(self, encoder: Pretrained, tools: Tools, train: Sequence[Example]) -> None:
        self._encoder, self._tools = encoder, tools
        calls = [json.loads(example.meaning) for example in train]
        described = [tool for tool in tools.values() if tool.description]
        texts = [example.utterance for example in train] + [t.description for t in described]
        names = [call["name"] for call in calls] + [tool.name for tool in described]
        sentences = encode(encoder, texts)
        self._letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
        self._letters.fit(texts)
        self._names = _classifier(self._features(sentences), names)

        sentences = sentences[: len(train)]
        self._vectors = np.stack([sentence.vector for sentence in sentences])
        tags = [
            tag
            for sentence, call, example in zip(sentences, calls, train, strict=True)
            for tag in _tags(sentence.pieces, tools[call["name"]], call["arguments"], example.now)
        ]
        windows = np.vstack([sentence.windows for sentence in sentences])
        self._tagger = _classifier(windows, tags) if any(tags) else None
        self._constants = {}
        for tool in tools.values():
            rows = [row for row, call in enumerate(calls) if call["name"] == tool.name]
            for role in (argument.role for argument in tool.arguments if argument.enum):
                values = [json.dumps(calls[row]["arguments"].get(role)) for row in rows]
                if len(set(values)) > 1:
                    self._constants[tool.name, role] = _classifier(self._vectors[rows], values)

    def parse(self, examples: Sequence[Example]) -> tuple[list[dict[str, Any]], np.ndarray]:
        """Returns each request's call, and its cosine with the nearest training example."""
        sentences = encode(self._encoder, [example.utterance for example in examples])
        names = self._names.predict(self._features(sentences))
        calls = [
            {"name": name, "arguments": self._arguments(self._tools[name], sentence, example.now)}
            for name, sentence, example in zip(names, sentences, examples, strict=True)
        ]
        vectors = np.stack([sentence.vector for sentence in sentences])
        return calls, (vectors @ self._vectors.T).max(axis=1)

    def _features(self, sentences: Sequence[Sentence]) -> Any:
        letters = self._letters.transform(["".join(sentence.pieces) for sentence in sentences])
        vectors = np.stack([sentence.vector for sentence in sentences])
        return scipy.sparse.hstack([scipy.sparse.csr_matrix(vectors), letters / 2], format="csr")

    def _arguments(
        self, tool: Tool, sentence: Sentence, now: datetime.datetime | None
    ) -> dict[str, Any]:
        values: dict[str, Any] = {}
        if self._tagger:
            weights = {_OUTSIDE: _OUTSIDE_WEIGHT} | {a.role: 1.0 for a in tool.arguments}
            scores = self._tagger.predict_proba(sentence.windows)
            scores *= [weights.get(tag, 0.0) for tag in self._tagger.classes_]
            tagged = zip(self._tagger.classes_[scores.argmax(axis=1)], sentence.pieces, strict=True)
            for role, run in itertools.groupby(tagged, key=lambda pair: str(pair[0])):
                if (argument := tool.argument(role)) and values.get(role) is None:
                    values[role] = _value("".join(piece for _, piece in run), argument, now)
        for (name, role), classifier in self._constants.items():
            if name == tool.name and values.get(role) is None:
                values[role] = json.loads(classifier.predict([sentence.vector])[0])
        return {role: value for role, value in values.items() if value is not None}


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def _classifier(features: Any, labels: Sequence[str]) -> LogisticRegression:
    return LogisticRegression(C=100, max_iter=300).fit(features, labels)


def _tags(
    pieces: Sequence[str], tool: Tool, values: dict[str, Any], now: datetime.datetime | None
) -> list[str]:
    """Tags the shortest run of pieces that says each value, if any does."""
    tags = [_OUTSIDE] * len(pieces)
    for argument in (argument for argument in tool.arguments if argument.role in values):
        for length, start in itertools.product(range(1, _LONGEST_VALUE + 1), range(len(pieces))):
            run = slice(start, start + length)
            if _value("".join(pieces[run]), argument, now) == values[argument.role]:
                tags[run] = [argument.role] * len(pieces[run])
                break
    return tags


@functools.cache
def _value(words: str, argument: Argument, now: datetime.datetime | None) -> str | int | None:
    """Returns what some words mean as an argument, or None if they cannot be one."""
    words = words.strip()
    if argument.type == "boolean":
        return None
    if argument.enum:
        return next((v.text for v in argument.enum if v.text.lower() == words.lower()), None)
    if argument.type == "integer":
        with contextlib.suppress(ValueError):
            return int(words) if words.isdecimal() else text2num(words, "en")
        return None
    if argument.format in _CLOCK_FORMATS:
        settings: Any = {"RELATIVE_BASE": now, "PREFER_DATES_FROM": "future"}
        # All the dialogues are in one month, and the library reads a lone "9th" as September.
        words = re.sub(r"^(\d+(st|nd|rd|th))$", rf"\1 {now:%B}", words)
        said = dateparser.parse(words, languages=["en"], settings=settings)
        return said.strftime(_CLOCK_FORMATS[argument.format]) if said else None
    return words


def main() -> None:
    arguments = recording.arguments(__doc__)
    arguments.add_argument("--corpus", default="sgd", choices=("sgd", "slurp", "clinc"))
    options = arguments.parse_args()
    data = Dataset.load(DataSettings(corpus=options.corpus, loader="resident"))
    assert data.tools, "each of these corpora has tools"
    train, test = data.splits["train"], data.splits["test"]
    start = time.perf_counter()
    recipe = Recipe(Pretrained.load(locate(_MODEL)), data.tools, train)
    trained = time.perf_counter()
    calls, cosines = recipe.parse(test)
    parsed = time.perf_counter()
    off_topic = [
        Example(e.utterance, e.meaning, now=test[0].now) for e in clinc.off_topic_test_rows()
    ]
    _, off_topic_cosines = recipe.parse(off_topic)
    pairs = list(zip(calls, (json.loads(example.meaning) for example in test), strict=True))
    figures = {
        # The order of the arguments is ignored.
        "exact_match": statistics.mean(call == gold for call, gold in pairs),
        "tool_accuracy": statistics.mean(call["name"] == gold["name"] for call, gold in pairs),
        "off_topic_auroc": roc_auc_score(
            [True] * len(test) + [False] * len(off_topic), [*cosines, *off_topic_cosines]
        ),
        "training_s": trained - start,
        "questions_per_s": len(test) / (parsed - trained),
    }
    recording.finish(options, figures, {"pairs": len(train), "questions": len(test)})


if __name__ == "__main__":
    main()
