"""Trains the seq2seq parser, on the real pairs and on those that augmentation makes."""

import dataclasses
from collections.abc import Sequence
from typing import Self

from data_pipeline.augment import mixing
from data_pipeline.batches import Instance, Preprocessor, Vocabularies
from data_pipeline.formalisms import Role, tree
from semtag_jax.config import Settings
from semtag_jax.families import tasks, token_training
from semtag_jax.families.family import Family, TrainingData
from semtag_jax.families.pretrained import PretrainedInput
from semtag_jax.families.seq2seq import network
from semtag_jax.families.seq2seq.grammar import Grammar
from semtag_jax.families.seq2seq.settings import Seq2SeqSettings
from semtag_jax.layers import inference, word_dropout
from semtag_jax.runs.folder import VOCABULARIES, RunFolder
from semtag_jax.training import Task


@dataclasses.dataclass(frozen=True, eq=False)
class Seq2SeqFamily(Family):
    """`grammar` has the rules of form that every training meaning obeys."""

    settings_class = Seq2SeqSettings

    preprocessor: Preprocessor
    pretrained: PretrainedInput
    grammar: Grammar

    @classmethod
    def fit(
        cls,
        settings: Settings,
        train: Sequence[Instance],
        preprocessor: Preprocessor,
        resumed: RunFolder | None = None,
    ) -> Self:
        vocabularies = Vocabularies.of([*train, *mixing.separators(settings.augment)])
        pretrained = PretrainedInput.for_training(settings, vocabularies, resumed)
        grammar = Grammar.learn(train, variables=_variables(train))
        return cls(settings, vocabularies, preprocessor, pretrained, grammar)

    def save(self, folder: RunFolder) -> None:
        grammar = dataclasses.asdict(self.grammar)
        folder.write(VOCABULARIES, self.vocabularies.to_json() | {"grammar": grammar})
        self.pretrained.save(folder)

    def parser_task(self, data: TrainingData) -> Task:
        """Fine-tuning sees only the real pairs. Dev scores the exact match of greedy search."""
        family_settings = Seq2SeqSettings.of(self.settings)
        vocabularies, stage = self.vocabularies, data.stage
        synthetic, recombined = self._augmented(data) if stage == "parser" else ([], [])
        train = [*data.train, *synthetic, *recombined]
        encoded = self.pretrained.training_states((i.words for i in (*train, *data.dev)), stage)
        rows = [vocabularies.parser_row(instance) | encoded[instance.words] for instance in train]
        # Recombination repeats the real pairs many times, which must not make their words common.
        counted = rows[: len(train) - len(recombined)]
        rows = word_dropout.with_rates(rows, counted, getattr(self.settings, stage).word_dropout)

        model = network.build(
            family_settings,
            vocabularies,
            self.pretrained.module(stage, family_settings.embedding_dropout),
        )
        loss = token_training.loss(
            model,
            label_smoothing=family_settings.label_smoothing,
            attention_supervision=family_settings.attention_supervision,
        )
        dev_rows = [vocabularies.parser_input(i) | encoded[i.words] for i in data.dev]
        member = inference.Member(
            model, None, dev_rows, has_cache=family_settings.decoder == "transformer"
        )
        score = token_training.exact_match(member, data.dev, vocabularies)
        task = tasks.make(self.settings, stage, model, rows, loss, score, start=data.start)
        return tasks.tuning(task, self.pretrained, self.settings)

    def _augmented(self, data: TrainingData) -> tuple[list[Instance], list[Instance]]:
        """Returns the tagged pairs of GECA and substitution, and those of recombination."""
        sources = data.train, self.preprocessor, self.settings.augment, self.settings.seed

        def tagged(pairs: Sequence[Instance]) -> list[Instance]:
            return data.tag([pair for pair in pairs if self.vocabularies.can_write(pair)])

        synthetic = mixing.synthesize(*sources)
        recombined = mixing.recombined_epochs(data.examples, *sources)
        return tagged(synthetic), tagged(recombined)


def _variables(train: Sequence[Instance]) -> set[str]:
    """Returns the variables that the decoder writes. A codec may hide others from it."""
    meanings = {instance.tokens: instance.meaning for instance in train if instance.meaning}
    return {
        leaf.token
        for tokens, meaning in meanings.items()
        for leaf in tree.leaves(meaning)
        if leaf.role is Role.VARIABLE and leaf.token in tokens
    }
