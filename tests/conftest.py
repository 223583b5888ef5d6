import os
import pathlib

import pytest

from semtag_jax import config, experiment, runtime


@pytest.fixture(scope="session")
def corpora():
    """The folder of source files."""
    folder = os.environ.get("SEMTAG_DATA")
    if not folder or not pathlib.Path(folder).is_dir():
        pytest.skip("needs the corpora: name their folder in SEMTAG_DATA")
    return pathlib.Path(folder)


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """Keeps the tests out of the user's cache, and lets them share compiled programs."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEMTAG_CACHE", str(tmp_path_factory.mktemp("cache")))
        runtime.cache_compiled_programs()
        yield


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    """A finished `demo:smoke` run. Copy it before changing it."""
    workdir = tmp_path_factory.mktemp("demo") / "run"
    experiment.run(config.load("demo:smoke", {"data.loader": "resident"}), workdir)
    return workdir
