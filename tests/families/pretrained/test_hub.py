import shutil

import pytest

from semtag_jax.stages.start import Request, begin
from tests.settings import frozen


def test_a_run_keeps_the_commit_that_the_hub_first_gave(tiny_bert, tmp_path, monkeypatch):
    main, given = ["first"], []

    def download(model, file, revision):
        given.append(revision or main[0])
        return shutil.copytree(tiny_bert, tmp_path / model / given[-1], dirs_exist_ok=True) / file

    monkeypatch.setattr(pytest.importorskip("huggingface_hub"), "hf_hub_download", download)
    keys = {"parser.pretrained": "lab/bert", "data.loader": "resident"}
    request = Request(frozen("demo:roberta,base,smoke", keys), tmp_path / "run")
    with begin(request):
        main[0] = "second"
    (tmp_path / "run/pretrained/model.safetensors").unlink()  # Other hosts have no copy either.
    with begin(request) as run:
        assert run.folder.header()["hub_models"] == {"parser.pretrained": "lab/bert@first"}
        assert run.folder.has("pretrained/model.safetensors")
    assert set(given) == {"first"}
