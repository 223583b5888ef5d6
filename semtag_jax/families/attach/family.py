"""Tag, then attach: a parser that builds a graph over the words, and writes no token itself."""

import collections
import dataclasses
import functools
import math
import typing
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from jaxtyping import Array, PyTree

from data_pipeline.batches import END, Arrays, Instance, Preprocessor
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.entities import MAX_WORDS
from data_pipeline.entities.markers import Marker, positions
from data_pipeline.formalisms import Codec, Formalism, Role, codecs, detection, graphs, tree
from data_pipeline.settings import AUTO
from semtag_jax.config import DecodeSettings, Settings
from semtag_jax.families.attach import anchoring, grafting, search, spelling
from semtag_jax.families.attach.model import Attacher
from semtag_jax.families.attach.walks import Inventory, Step
from semtag_jax.families.family import (
    SEQ2SEQ_KEYS,
    TABLE_KEYS,
    Attachment,
    Family,
    Guess,
    Lessons,
    Searcher,
)
from semtag_jax.families.seq2seq.constraints import Automaton
from semtag_jax.layers import inference, word_dropout
from semtag_jax.runs.folder import VOCABULARIES, RunFolder
from semtag_jax.training import Task

# The encoder reads a word as unknown if fewer than one pair in this many has it.
_RARITY = 4000
# The real pairs are repeated, so that the grafted ones are not many more than this times as many.
_MOST_GRAFTS_PER_PAIR = 2
_FEWEST_PAIRS = 300
# With fewer pairs than this the parser is unsure, and a wide beam is worth reranking.
_SMALL = 5000
_LEAST_FITTING = 0.9


@dataclasses.dataclass(frozen=True)
class Structure:
    """What the family learns of the training graphs before any network is trained."""

    formalism: Formalism
    codec: Codec
    spelling: spelling.Spelling
    inventory: Inventory
    rare: frozenset[str]

    def to_json(self) -> dict[str, Any]:
        return {
            "formalism": self.formalism.to_json(),
            "codec": self.codec.to_json(),
            "stems": self.spelling.stems,
            "inventory": dataclasses.asdict(self.inventory),
            "rare": sorted(self.rare),
        }

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        return cls(
            detection.from_json(fields["formalism"]),
            codecs.from_json(fields["codec"]),
            spelling.Spelling(fields["stems"]),
            Inventory(**fields["inventory"]),
            frozenset(fields["rare"]),
        )


@dataclasses.dataclass(frozen=True, eq=False)
class AttachFamily(Family):
    """docs/attach.md describes it. `pairs` has the training pairs, while it is being trained."""

    name: ClassVar[str] = "attach"
    substitutes = True
    # A question is padded to the next of these. They lie close, since a step of the search costs
    # the square of the padded length, but each is one more program to compile.
    lengths = (15, 31, 63, 127, 255, 383, MAX_WORDS)
    unused_keys = (
        *SEQ2SEQ_KEYS,
        *TABLE_KEYS,
        *("data.final_marks", "parser.pretrained", "parser.attention_supervision"),
        *("parser.encoder_layers", "parser.embedding_dropout", "augment.value_pairs"),
    )

    structure: Structure = AUTO
    pairs: Sequence[graphs.Anchored] = ()

    @classmethod
    def suits(cls, data: Dataset) -> str | None:
        """It cannot bind a variable, or copy a new name of several words, as a decoder can."""
        train, formalism = data.splits["train"], data.formalism
        if not isinstance(formalism, graphs.Graphed) or len(train) < _FEWEST_PAIRS:
            return None
        sample = train[:: len(train) // 2000 + 1]
        meanings = [formalism.parse(pair.meaning) for pair in sample]
        counts = collections.Counter(token for each in meanings for token in {*tree.tokens(each)})

        def fits(utterance: str, meaning: tree.Tree) -> bool:
            vertices = formalism.graph(meaning).vertices
            labels = {label for label, _ in vertices}
            leaves = [leaf for leaf in tree.leaves(meaning) if leaf.token in labels]
            has_variable = any(leaf.role is Role.VARIABLE for leaf in leaves)
            has_new_value = any(counts[e.token] == 1 and " " in e.phrase for e in leaves)
            is_short = len(vertices) <= 2 * len(utterance.split())
            return is_short and not has_variable and not has_new_value

        share = np.mean(list(map(fits, (pair.utterance for pair in sample), meanings)))
        reason = f"{share:.0%} of the meanings are graphs of symbols, with no variable to bind"
        return reason if share >= _LEAST_FITTING else None

    @classmethod
    def defaults(cls, settings: Settings, pairs: int) -> dict[str, Any]:
        is_small = pairs < _SMALL
        return {
            **dict.fromkeys(("parser.use_tags", "decode.constrained"), False),
            **{"parser.copying": False, "augment.substitution_pairs": 0},
            "augment.grafted_pairs": min(20 * pairs, 20_000),
            "parser.steps": 1000 + 100 * round(math.sqrt(pairs) / 10),
            "parser.size": 128,
            "parser.buckets": 3,
            "parser.word_dropout": max(pairs / 2000, 0.5),
            "decode.beam_size": 10 if is_small else 2,
            "decode.length_penalty": 0.0,
            **dict.fromkeys(("decode.rerank", "decode.count_model"), is_small),
        }

    def studied(self, train: Sequence[Instance], preprocessor: Preprocessor) -> Self:
        notation = graphs.graphed(preprocessor.formalism)
        meanings = (preprocessor.parse(preprocessor.write(each.tokens, {})) for each in train)
        anchored = anchoring.anchor(
            [
                anchoring.problem(instance.words, meaning, notation.graph(meaning))
                for instance, meaning in zip(train, meanings, strict=True)
            ]
        )
        typed = [pair._replace(words=i.copies) for i, pair in zip(train, anchored, strict=True)]
        stems, patterns = spelling.abstracted(typed, set(self.vocabularies.markers.values()))
        counts = collections.Counter(word for instance in train for word in instance.words)
        rare = frozenset(word for word, count in counts.items() if count * _RARITY < len(train))
        inventory = Inventory.of(patterns)
        structure = Structure(preprocessor.formalism, preprocessor.codec, stems, inventory, rare)
        pairs = list(map(graphs.Anchored, (instance.words for instance in train), patterns))
        return dataclasses.replace(self, structure=structure, pairs=pairs)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | self.structure.to_json()

    @classmethod
    def load(cls, settings: Settings, folder: RunFolder) -> Self:
        structure = Structure.from_json(folder.read(VOCABULARIES))
        return dataclasses.replace(super().load(settings, folder), structure=structure)

    @functools.cached_property
    def model(self) -> Attacher:
        inventory = self.structure.inventory
        return Attacher(
            num_words=len(self.vocabularies.words),
            num_labels=len(inventory.labels) + 1,
            shared=(False, *(role in inventory.shared for role in inventory.roles)),
            rules=inventory.rules(),
            size=self.settings.parser.size,
            dropout=self.settings.parser.dropout,
        )

    def parsing(self, lessons: Lessons, stage: str = "parser") -> Task:
        """A dev side that is as easy as train is soon all right, so it chooses no checkpoint."""
        count = self.settings.augment.grafted_pairs if stage == "parser" else 0
        real, made = (
            [self._input(pair.words) | self.structure.inventory.row(pair) for pair in pairs]
            for pairs in (self.pairs, grafting.grafted(self.pairs, count, self.settings.seed))
        )
        mixed = real * max(len(made) // (_MOST_GRAFTS_PER_PAIR * len(real)), 1) + made
        strength = getattr(self.settings, stage).word_dropout
        rows, model = word_dropout.with_rates(mixed, real, strength), self.model

        def loss(params: PyTree, batch: dict[str, Array], key: Array, step: Array) -> Array:
            return typing.cast(Array, word_dropout.apply(model, params, batch, key))

        return self.task(stage, model, rows, loss)

    def search(
        self, runs: Sequence[Searcher], settings: DecodeSettings, rules: Automaton | None
    ) -> list[list[Guess]]:
        models = tuple(typing.cast(AttachFamily, run.family).model for run in runs)
        params, questions = [run.params for run in runs], runs[0].questions
        beams = inference.batched(
            functools.partial(search.search, models, settings.beam_size, params),
            [self._input(question.words) for question in questions],
            batch_size=settings.batch_size,
            widths=[1 + length for length in self.lengths],
        )
        return [
            [self._guess(question, *found) for found in search.results(beam)]
            for question, beam in zip(questions, beams, strict=True)
        ]

    def _input(self, words: Sequence[str]) -> Arrays:
        """All the markers of a kind read alike, so that a question may have more than any pair."""
        marker, rare = self.structure.formalism.marker, self.structure.rare
        firsts = {
            i: Marker(m.prefix, 0).word for i, m in positions(words).items() if marker(m.word)
        }
        read = (firsts.get(position, word) for position, word in enumerate(words))
        ids = self.vocabularies.words.encode("" if word in rare else word for word in read)
        return {"words": np.concatenate([[END], ids], dtype=np.int32)}

    def _guess(self, question: Instance, steps: list[Step], score: float, is_cut: bool) -> Guess:
        structure, words = self.structure, question.copies
        inventory, spell = structure.inventory, structure.spelling.spell
        vertices, arcs = inventory.graph(steps)
        vertices = tuple(graphs.Vertex(spell(label, words[at or 0]), at) for label, at in vertices)
        tokens = graphs.graphed(structure.formalism).ungraph(graphs.Graph(vertices, arcs))
        places = (step.place for step in steps if step.label)
        said = dict(zip(places, (self._symbol(label) for label, _ in vertices), strict=True))
        warning = f"the search reached its limit of {len(steps) - 1} arcs, and closed the graph"
        return Guess(
            tuple(structure.codec.encode(tokens)),
            score,
            tags=tuple(map(said.get, range(1, len(words) + 1))),
            arcs=tuple(Attachment(*arc) for arc in inventory.word_arcs(steps)),
            warnings=(warning,) * is_cut,
        )

    def _symbol(self, label: str) -> str:
        return label if label in self.vocabularies.symbols else spelling.bare(label) or label
