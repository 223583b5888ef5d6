import os
import pathlib

import pytest


@pytest.fixture(scope="session")
def corpora():
    """The folder of source files."""
    folder = os.environ.get("SEMTAG_DATA")
    if not folder or not pathlib.Path(folder).is_dir():
        pytest.skip("needs the corpora: name their folder in SEMTAG_DATA")
    return pathlib.Path(folder)
