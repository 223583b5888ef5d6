import contextlib
import gc
import logging
import os
import pathlib
import tarfile

import filelock
import hypothesis
import jax
import pytest

from semtag_jax import cli, config, experiment, runtime

# HYPOTHESIS_PROFILE=long searches at random, and for much longer.
hypothesis.settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100)
hypothesis.settings.register_profile("long", deadline=None, max_examples=20_000)
hypothesis.settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

gc.set_threshold(50_000)  # Tracing makes many objects, and a collection walks all that live.

# Tiny models gain nothing from threads, and the workers already fill the cores.
os.environ.setdefault("NPROC", "1")
# These halve the time to compile. A later XLA may have dropped them, and would then abort.
if jax.__version_info__ < (0, 11):
    flags = "use_fusion_emitters=false parallel_codegen_split_count=1 multi_thread_eigen=false"
    os.environ.setdefault("XLA_FLAGS", " ".join(f"--xla_cpu_{flag}" for flag in flags.split()))


def pytest_collection_finish():
    """What imports made lives for good, so no collection need walk it again."""
    gc.freeze()
    runtime.keep_freed_memory()


@pytest.fixture(scope="session")
def corpora():
    """The folder of source files."""
    folder = os.environ.get("SEMTAG_DATA")
    if not folder or not pathlib.Path(folder).is_dir():
        pytest.skip("needs the corpora: name their folder in SEMTAG_DATA")
    return pathlib.Path(folder)


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """A scratch folder that every worker sees."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session", autouse=True)
def cache(shared, pytestconfig):
    """Keeps the tests out of the user's cache, and their compiled programs in pytest's."""
    (shared / "cache").mkdir(exist_ok=True)
    with contextlib.suppress(FileExistsError):
        (shared / "cache/programs").symlink_to(pytestconfig.cache.mkdir("programs"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEMTAG_CACHE", str(shared / "cache"))
        runtime.cache_compiled_programs()
        # Or the cache's path, which is new each time, would be part of every program's key.
        patch.setenv("JAX_PERSISTENT_CACHE_ENABLE_XLA_CACHES", "none")
        jax.config.update("jax_persistent_cache_enable_xla_caches", "none")
        # The models here are tiny, so compiling them takes far longer than running them.
        patch.setenv("JAX_DISABLE_MOST_OPTIMIZATIONS", "1")
        jax.config.update("jax_disable_most_optimizations", True)
        yield


@pytest.fixture(scope="session")
def demo_run(shared):
    """A finished `demo:smoke` run. Copy it before changing it."""
    workdir = shared / "demo"
    with filelock.FileLock(shared / "demo.lock"):
        if not workdir.exists():
            experiment.run(config.load("demo:smoke", {"data.loader": "resident"}), workdir)
    return workdir


@pytest.fixture(scope="session")
def version_1_run(tmp_path_factory):
    """A small trained demo run in format 1, which every release must open. Never regenerate it."""
    workdir = tmp_path_factory.mktemp("version_1")
    with tarfile.open(pathlib.Path(__file__).parent / "fixtures/run-format-1.tar.xz") as archive:
        archive.extractall(workdir, filter="data")
    return workdir


@pytest.fixture
def sql_run(tmp_path):
    """A small trained run that writes SQL. Its database is ships.sqlite, beside it."""
    with tarfile.open(pathlib.Path(__file__).parent / "fixtures/format-2/sql.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "run"


@pytest.fixture
def semtag(capsys, monkeypatch, tmp_path):
    """Runs the command line in a scratch folder, and returns (status, stdout, stderr)."""
    if "SEMTAG_DATA" in os.environ:
        monkeypatch.setenv("SEMTAG_DATA", str(pathlib.Path(os.environ["SEMTAG_DATA"]).absolute()))
    monkeypatch.chdir(tmp_path)
    for logger in map(logging.getLogger, ("data_pipeline", "semtag_jax")):
        for name in ("handlers", "propagate"):  # Restored afterwards.
            monkeypatch.setattr(logger, name, getattr(logger, name))

    def run(*arguments):
        try:
            status = cli.main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
