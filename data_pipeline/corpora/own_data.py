"""A user's own pairs: reads them, checks them against their formalism, and splits them."""

import contextlib
import dataclasses
import functools
import logging
import pathlib
from collections.abc import Iterable, Mapping, Sequence

from data_pipeline import DataSettings, InputError, formalisms
from data_pipeline.corpora import corrections, splits, tool_calls
from data_pipeline.corpora.corpus import Contents, Corpus
from data_pipeline.entities import Raw, markers
from data_pipeline.example import Example, Splits
from data_pipeline.files import folders, pairs_file
from data_pipeline.formalisms import Formalism, tree
from data_pipeline.formalisms.structured.notation import Structured
from data_pipeline.schemas import Tools

logger = logging.getLogger(__name__)


class _OwnData(Corpus):
    def read(self, settings: DataSettings) -> Contents:
        first, *others = folders.listed(settings.path)
        for name in others:
            if [first, *others].count(name) > 1:
                raise InputError(f"data.path lists {name} twice. Name each file once.")
        paths = folders.locate(first, settings.train, settings.dev, settings.test)
        files = {"train": read(paths.pop("train"), settings)}
        later = [_read_later(folders.later_file(name), files["train"], settings) for name in others]
        synonyms = {p: v for file in (files["train"], *later) for p, v in file.synonyms.items()}
        files |= {side: read(path, settings, synonyms) for side, path in paths.items()}
        formalism = choose_formalism(files["train"], settings)
        if later:  # The first file tells the formalism, and all of them its notation.
            examples = _training_examples([files["train"], *later])
            formalism = formalism.fit_to_pairs([(e.utterance, e.meaning) for e in examples])
        formalism, tools = with_tools(
            formalism, [files["train"], *later], [*files.values(), *later], settings
        )
        files = {side: checked(file, formalism, settings, tools) for side, file in files.items()}
        later = [checked(file, formalism, settings, tools) for file in later]
        added = with_templates([pair for file in later for pair in file.examples], formalism)
        skipped = {side: len(file.skipped) for side, file in files.items()}
        set_aside = []
        if len(files) > 1:
            logger.info("The files give the sides, so data.split does not apply")
            sides = {side: with_templates(file.examples, formalism) for side, file in files.items()}
            sides = corrections.applied_to_train(sides, added)
        elif (file := files["train"]).splits and settings.split != "length":
            sides = corrections.applied_to_train(file.training_splits(), added)
            skipped = {side: file.count_skipped(side) for side in sides}
        else:
            logger.info("Making a %s split of %s", settings.split, file.path)
            sides = corrections.applied(split(file.examples, formalism, settings), added)
            set_aside = [side for side in sides if side != "train"]
        if "dev" not in sides:
            sides |= splits.split_off_dev(sides["train"], settings.split_seed, formalism.needs)
            set_aside = ["dev"]
        order = sorted(sides, key=lambda side: (side != "train", side != "dev"))
        ordered = {side: sides[side] for side in order}
        return Contents(ordered, formalism, skipped, set_aside, synonyms, tools)


OWN_DATA = _OwnData(name="", description="Your own pairs")


def read(
    path: str | pathlib.Path,
    settings: DataSettings,
    synonyms: Mapping[str, str] | None = None,
    *,
    is_addition: bool = False,
) -> pairs_file.PairsFile:
    return pairs_file.read_file(
        path,
        columns=settings.columns,
        split="query" if settings.split == "query" else "question",
        skip_bad_rows=settings.skip_bad_rows,
        synonyms=synonyms,
        now=settings.now,
        is_addition=is_addition,
    )


def _read_later(
    path: pathlib.Path, first: pairs_file.PairsFile, settings: DataSettings
) -> pairs_file.PairsFile:
    """`data.columns` describes the first file, and so may not fit one that is made otherwise."""
    recognising = dataclasses.replace(settings, columns=())
    is_alike = path.suffix == first.path.suffix
    likely, other = (settings, recognising) if is_alike else (recognising, settings)
    try:
        return read(path, likely, first.synonyms, is_addition=True)
    except InputError:
        if settings.columns:
            with contextlib.suppress(InputError):
                return read(path, other, first.synonyms, is_addition=True)
        raise


def _training_examples(files: Iterable[pairs_file.PairsFile]) -> list[Example]:
    return [pair for file in files for pair in file.splits.get("train") or file.examples]


def choose_formalism(file: pairs_file.PairsFile, settings: DataSettings) -> Formalism:
    """Returns the formalism that the settings name or the meanings show, in their notation."""
    examples = _training_examples([file])
    meanings = [example.meaning for example in examples]
    utterances = [example.utterance for example in examples]
    if settings.dialect:
        formalism: Formalism = formalisms.Sql(settings.dialect).fit(meanings)
    elif name := settings.formalism or (examples[0].context and formalisms.TableSql.name):
        formalism = formalisms.FORMALISMS[name]().fit_to_pairs(
            list(zip(utterances, meanings, strict=True))
        )
    elif isinstance(formalism := formalisms.detect(meanings, utterances), formalisms.Tokens):
        logger.warning(
            "The meanings are in no formalism that is detected, so they are read as plain tokens. "
            "If they should be, set data.formalism to see what fails to parse."
        )
    return markers.declared(formalism, examples)


def with_tools(
    formalism: Formalism,
    train: Iterable[pairs_file.PairsFile],
    files: Iterable[pairs_file.PairsFile],
    settings: DataSettings,
) -> tuple[Formalism, Tools | None]:
    """Returns the formalism, and the tools that `data.tools` names or else the chats list."""
    tools = tool_calls.named(settings)
    if not settings.tools and isinstance(formalism, Structured) and formalism.has_calls:
        tools = tool_calls.of_rows(listed for file in files for listed in file.tool_lists)
    if not tools:
        return formalism, None
    examples = _training_examples(train)
    # Calls such as `brew(2)` are detected as terms, and only their names tell otherwise.
    is_guessed = not (settings.formalism or isinstance(formalism, Structured))
    if is_guessed and any(e.meaning.lstrip("[ ").partition("(")[0] in tools for e in examples):
        formalism = formalisms.Calls().fit([example.meaning for example in examples])
    return tool_calls.fitted(formalism, tools, examples)


def checked(
    file: pairs_file.PairsFile,
    formalism: Formalism,
    settings: DataSettings,
    tools: Tools | None = None,
) -> pairs_file.PairsFile:
    """Refuses or skips the rows that the models cannot take, and says what was left out."""
    file = file.checked(
        lambda example: (Raw().split(example.utterance), formalism.parse(example.meaning)),
        settings.skip_bad_rows,
    )
    if tools:
        file = file.checked(tool_calls.checker(formalism, tools), settings.skip_bad_rows)
    rows, turns, calls = (pairs_file.counted(n, unit) for unit, n in file.left_out.items())
    pairs = pairs_file.counted(len(file.examples), "pair")
    logger.info(
        "Read %s from %s (%s). Left out %s, %s and %s",
        *(pairs, file.path, file.format, rows, turns, calls),
    )
    if skipped := file.skipped:
        logger.warning("Skipped %d bad rows. The first is %s", len(skipped), skipped[0])
    for reason in file.reasons:
        logger.warning("%s", reason)
    return file


def split(examples: Sequence[Example], formalism: Formalism, settings: DataSettings) -> Splits:
    examples = with_templates(examples, formalism)
    return splits.split(
        examples, settings.split, settings.split_seed, formalism.tokenize, formalism.needs
    )


def with_templates(examples: Sequence[Example], formalism: Formalism) -> list[Example]:
    """Gives each example its formalism's template, unless its corpus defines one."""
    template = functools.cache(lambda meaning: tree.template(formalism.parse(meaning)))
    return [
        dataclasses.replace(example, template=example.template or template(example.meaning))
        for example in examples
    ]
