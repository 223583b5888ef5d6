"""The classic baseline for intents and slots: a linear classifier, and one CRF for each intent.

python benchmarks/crf_recipe.py [--corpus=top_hinglish] [--every=10] [--record=FILE]
"""

import collections
import itertools
import pathlib
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence

import pycrfsuite
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

sys.path.insert(0, str(pathlib.Path(__file__).parents[1]))

from benchmarks import recording
from data_pipeline import DataSettings, text
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.example import Example


class Recipe:
    """Writes flat meanings only: a nested slot is learned as its words."""

    def __init__(self, train: Sequence[Example], folder: pathlib.Path) -> None:
        words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
        letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
        self._intents = make_pipeline(make_union(words, letters), LinearSVC(random_state=0))
        self._intents.fit([e.utterance for e in train], [e.meaning.split()[0] for e in train])
        trainers: dict[str, pycrfsuite.Trainer] = collections.defaultdict(_trainer)
        for example in train:
            said, tags = zip(*_tagged(example.meaning), strict=True)
            trainers[example.meaning.split()[0]].append(_features(said), tags)
        self._taggers = {}
        for number, (intent, trainer) in enumerate(trainers.items()):
            trainer.train(path := str(folder / str(number)))
            self._taggers[intent] = pycrfsuite.Tagger()
            self._taggers[intent].open(path)

    def parse(self, utterances: Sequence[str]) -> list[str]:
        return list(map(self._meaning, self._intents.predict(utterances), utterances))

    def _meaning(self, intent: str, utterance: str) -> str:
        words, tokens, inside = list(map(str.strip, text.pieces(utterance))), [intent], ""
        for word, tag in zip(words, self._taggers[intent].tag(_features(words)), strict=True):
            if tag != f"I{inside}":
                tokens += ["]"] * bool(inside) + [tag[1:]] * (tag != "O")
            inside = tag[1:]
            tokens.append(word)
        return " ".join([*tokens, *["]"] * bool(inside), "]"])


def _trainer() -> pycrfsuite.Trainer:
    return pycrfsuite.Trainer(params={"c1": 0.02, "c2": 0.02, "max_iterations": 100}, verbose=False)


def _tagged(meaning: str) -> Iterator[tuple[str, str]]:
    """Yields each word with B or I and its outermost slot, or with O."""
    stack, is_first = [], False
    for token in meaning.split():
        if token[0] == "[":
            stack.append(token)
            is_first |= len(stack) == 2
        elif token == "]":
            stack.pop()
        else:
            for piece in text.pieces(token):
                yield piece, "IB"[is_first] + stack[1] if stack[1:] else "O"
                is_first = False


def _features(words: Sequence[str]) -> list[list[str]]:
    lower = ["<", "<", *map(str.lower, words), ">", ">"]

    def own(place: int, word: str) -> Iterator[str]:
        window = lower[place : place + 5]
        yield "shape=" + re.sub(r"\d+", "0", re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", word)))
        yield from (f"{n}={window[2][:n] if n > 0 else window[2][n:]}" for n in (-3, -2, 2, 3))
        yield from (f"word{i}={each}" for i, each in enumerate(window))
        yield from (f"pair{i}={each}" for i, each in enumerate(itertools.pairwise(window)))

    return [list(own(*each)) for each in enumerate(words)]


def main() -> None:
    arguments = recording.arguments(__doc__)
    arguments.add_argument("--corpus", default="top")
    arguments.add_argument("--every", type=int, default=1, help="train on one pair in so many")
    options = arguments.parse_args()
    sides = Dataset.load(DataSettings(corpus=options.corpus, loader="resident")).splits
    train, utterances = sides["train"][:: options.every], [e.utterance for e in sides["test"]]
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        recipe = Recipe(train, pathlib.Path(folder))
        trained = time.perf_counter()
        meanings = recipe.parse(utterances)
        parsed = time.perf_counter()
        singly = [recording.seconds(lambda u=u: recipe.parse([u])) for u in utterances[:200]]  # type: ignore[misc]
    # Spacing is ignored, so that the recipe loses nothing by how it cuts words.
    right = (
        found.replace(" ", "") == example.meaning.replace(" ", "")
        for found, example in zip(meanings, sides["test"], strict=True)
    )
    figures = {
        "exact_match": statistics.mean(right),
        "training_s": trained - start,
        "questions_per_s": len(utterances) / (parsed - trained),
        "one_question_ms": 1000 * statistics.median(singly),
    }
    recording.finish(options, figures, {"pairs": len(train), "questions": len(utterances)})


if __name__ == "__main__":
    main()
