import functools
import pathlib
import tarfile

import pytest

FIXTURES = pathlib.Path(__file__).parents[2] / "fixtures"


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """Unpacks a small trained run of fixtures/, such as "format-2/spans". Returns its folder."""

    @functools.cache
    def unpack(name):
        folder = tmp_path_factory.mktemp("released")
        with tarfile.open(FIXTURES / f"{name}.tar.xz") as archive:
            archive.extractall(folder, filter="data")
        return (folder / "run").rename(folder / name.partition("/")[2])

    return unpack
