"""Starts or resumes a run. A mistake shows before its folder is changed."""

import contextlib
import dataclasses
import logging
from collections.abc import Iterator
from typing import NamedTuple

import jax

from data_pipeline import DataSettings, InputError
from data_pipeline.corpora import checks, databases
from data_pipeline.corpora.dataset import Dataset, Loader
from data_pipeline.files import paths
from data_pipeline.settings import NONE
from semtag_jax import heartbeat
from semtag_jax.config import Settings, validate
from semtag_jax.config.automatic import complete
from semtag_jax.encoders import encoder
from semtag_jax.families import FAMILIES, choice
from semtag_jax.runs import resuming
from semtag_jax.runs.folder import CONFIG, FINAL, PREPROCESSOR, RunFolder
from semtag_jax.runs.stages import Run
from semtag_jax.training import hosts

logger = logging.getLogger(__name__)


class RunRequest(NamedTuple):
    """The arguments of `experiment.run`, and two more.

    Attributes:
        load: Loads the data, which runs may share.
        replaces: The folder that this run moves to when it is whole, if `workdir` is a stand-in.
    """

    settings: Settings
    workdir: paths.Name
    overwrite: bool = False
    tagger_from: paths.Name | None = None
    load: Loader = Dataset.load
    replaces: RunFolder | None = None


@contextlib.contextmanager
def begin(request: RunRequest) -> Iterator[Run]:
    """Holds the folder's lock, and yields the run with its data loaded."""
    validate(request.settings)
    if request.settings.device.require_accelerator and jax.default_backend() == "cpu":
        raise InputError(
            "device.require_accelerator is set, and JAX sees only the CPU. "
            "Install the `cuda` or `tpu` extra, and check JAX_PLATFORMS."
        )
    with hosts.workdir(request.workdir) as path, resuming.claimed(folder := RunFolder(path)):
        if earlier := resuming.earlier(folder, overwrite=request.overwrite):
            resuming.check(folder, request.settings)
        data = data_of(request.settings.data, folder, resume=bool(earlier), load=request.load)
        settings, digests = _completed(request.settings, data, earlier), data.digests()
        data = dataclasses.replace(data, settings=settings.data)
        hosts.check_same(resuming.consequential(settings) | {"the data": digests})
        if earlier:
            resuming.check(folder, settings, digests)
        if request.replaces:
            resuming.check_room(request.replaces, settings, data.splits, resume=False)
        # Every process, and every resumption, takes the hub's models as the run first found them.
        pinned = hosts.json_of_first(
            folder.header().get("hub_models", {})
            if earlier
            else hosts.is_first() and _pinned(settings, request.settings)
        )
        run = _prepared(settings, pinned, data, folder, resume=bool(earlier))
        if earlier:
            resuming.check_vocabularies(folder, run.family.vocabularies.to_json())

        sources = digests | {"hub_models": pinned}
        resuming.begin(folder, run.settings, sources, data.splits, resume=bool(earlier))
        run.family.save(folder)
        if request.tagger_from:
            resuming.copy_tagger(RunFolder(request.tagger_from), folder)
        yield run


def refit(request: RunRequest, run: Run) -> RunRequest:
    """Returns the request that trains a finished run's parser again, on all of the user's pairs."""
    data = run.data.rejoined()
    logger.info("Training the final parser, on all %d pairs", len(data.splits["train"]))
    workdir = paths.parse(request.workdir) / FINAL
    return RunRequest(
        dataclasses.replace(run.settings, data=data.settings), workdir, load=lambda _: data
    )


@heartbeat.stage("reading the pairs")
def data_of(
    settings: DataSettings, folder: RunFolder, *, resume: bool, load: Loader = Dataset.load
) -> Dataset:
    """Loads the data of a run.

    A resumed run keeps its general formalism, such as "tokens", even if this release would detect a
    more specific one. If it read no tools or times from its rows, it still reads none.
    """
    saved = hosts.json_of_first(resume and folder.has(CONFIG) and folder.settings().flat()) or {}
    if not settings.tools and saved.get("data.tools") == NONE:
        settings = dataclasses.replace(settings, tools=NONE)
    if not settings.now and saved.get("data.now") == NONE:
        settings = dataclasses.replace(settings, now=NONE)
    is_saved = resume and folder.has(PREPROCESSOR)
    name = hosts.json_of_first(is_saved and folder.preprocessor()["formalism"].get("name"))
    if settings.formalism or name not in ("tokens", "terms", "lambda"):
        return load(settings)
    data = load(dataclasses.replace(settings, formalism=name))
    as_asked = dataclasses.replace(data.settings, formalism=settings.formalism)
    return dataclasses.replace(data, settings=as_asked)


@heartbeat.stage("choosing a family")
def _completed(settings: Settings, data: Dataset, earlier: Settings | None) -> Settings:
    """Gives the automatic keys their values: a new run decides them, and a resumed run has them."""
    asked, train = settings, data.splits["train"]
    saved = hosts.json_of_first(earlier.flat() if earlier else {})
    name = settings.parser.family or saved.get("parser.family") or choice.choose(data, settings)
    family = FAMILIES[name].family_class()
    settings = dataclasses.replace(settings, data=data.settings)
    if saved:
        settings = resuming.with_saved_choices(settings, saved)
    else:
        defaults = family.settings_class.defaults(settings, len(train))
        defaults |= {"parser.family": name, "data.refit": bool(data.set_aside)}
        settings = complete(settings, len(train), defaults, on_cpu=jax.default_backend() == "cpu")
    validate(settings)
    if not family.can_read(data):
        raise InputError(
            f"parser.family={name} does not read questions "
            f"{'about' if train[0].context else 'without'} a table. Leave that key unset."
        )
    choice.check_keys(name, asked, saved)
    return settings


def _pinned(settings: Settings, asked: Settings) -> dict[str, str]:
    """Fetches the hub's models. A user who never asked for one learns how to do without it."""
    try:
        return encoder.pin(settings)
    except InputError as error:
        if asked.parser.pretrained is not None or not settings.parser.pretrained:
            raise
        raise InputError(
            f"cannot fetch the default encoder. To train without one, use the `scratch` preset, "
            f"as in --config=custom:scratch. The cause: {error}"
        ) from error


@heartbeat.stage("studying the pairs")
def _prepared(
    settings: Settings, pinned: dict[str, str], data: Dataset, folder: RunFolder, *, resume: bool
) -> Run:
    registration = FAMILIES[settings.parser.family]
    preprocessor_class = registration.predictor_class().preprocessor_class
    train = data.splits["train"]
    executor = checks.working(databases.executor(settings.data, data.formalism), train)
    # A run keeps the preprocessor that its checkpoints fit, whatever this release would learn.
    saved = hosts.json_of_first(resume and folder.has(PREPROCESSOR) and folder.preprocessor())
    with folder.reading(PREPROCESSOR):
        kept = saved and preprocessor_class.from_json(saved)
    preprocessor = kept or data.preprocessor(preprocessor_class)
    logger.info("Formalism: %s. Utterances: %s.", data.formalism.name, preprocessor.description)
    sides = {
        side: [preprocessor.instance(pair, held_out=side != "train") for pair in pairs]
        for side, pairs in data.splits.items()
    }
    if settings.has_tagger:
        checks.warn_of_symbols(train, preprocessor)
    checks.warn_of_length(sides["train"], settings.decode.max_length)
    if settings.parser.copying is None:
        copying = checks.needs_copying(sides, preprocessor)
        settings = settings.with_values({"parser.copying": copying})
    schema = checks.schema(executor, train, preprocessor)
    family = registration.family_class().fit(
        settings.with_values(pinned), sides["train"], preprocessor, folder if resume else None
    )
    return Run(settings, folder, data, preprocessor, executor, schema, sides, family)
