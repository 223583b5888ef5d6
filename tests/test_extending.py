"""The example of docs/extending.md, run as a user would."""

import pathlib
import re
import sys

import pytest

from data_pipeline import registry
from data_pipeline.corpora import CORPORA
from data_pipeline.errors import InputError
from data_pipeline.formalisms import FORMALISMS, detect
from semtag_jax.families import FAMILIES
from semtag_jax.runs.folder import RunFolder

PAGE = (pathlib.Path(__file__).parents[1] / "docs/extending.md").read_text("utf-8")
EXAMPLE = re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1]


def forget():
    for table, name in ((FORMALISMS, "switch"), (CORPORA, "home"), (FAMILIES, "bag")):
        table.pop(name, None)


@pytest.fixture(autouse=True)
def home(tmp_path):
    (tmp_path / "home.py").write_text(EXAMPLE)
    yield
    forget()
    sys.modules.pop("home", None)


def test_a_config_file_adds_a_formalism_a_corpus_and_a_family(semtag, tmp_path):
    status, _, log = semtag("--config=home.py", "--workdir=run", "--config.data.loader=resident")
    assert status == 0, log
    assert RunFolder(tmp_path / "run").read("metrics.json")["test"]["exact_match"] == 1

    forget()
    question = "predict", "--workdir=run", "switch the radio off"
    status, _, log = semtag(*question)
    assert (status, "no family 'bag'" in log, "--plugin" in log) == (2, True, True)
    assert semtag(*question, "--plugin=home.py")[:2] == (0, "radio=off\n")


def test_an_installed_package_adds_them_without_a_flag(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="no corpus 'home'"):
        CORPORA["home"]
    (tmp_path / "home-1.dist-info").mkdir()
    (tmp_path / "home-1.dist-info/METADATA").write_text("Name: home\nVersion: 1\n")
    (tmp_path / "home-1.dist-info/entry_points.txt").write_text("[semtag_jax]\nhome = home\n")
    with (tmp_path / "home.py").open("a") as file:
        file.write("Switch.resembles = classmethod(lambda cls, meaning: '=' in meaning)\n")
    monkeypatch.syspath_prepend(tmp_path)
    registry._import_plugins.cache_clear()
    assert detect(["lamp=on", "fan=off"]).name == "switch"
    assert (CORPORA["home"].name, FAMILIES["bag"].name) == ("home", "bag")
