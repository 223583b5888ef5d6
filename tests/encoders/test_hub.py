import http.server
import os
import shutil
import subprocess
import sys
import threading

import huggingface_hub
import pytest

from data_pipeline import InputError
from data_pipeline.batches import Instance, Vocabularies
from semtag_jax.encoders.encoder import locate
from semtag_jax.families.pretrained import PretrainedInput
from semtag_jax.runs.folder import RunFolder
from semtag_jax.runs.start import RunRequest, begin
from tests.settings import frozen


def test_a_run_keeps_the_commit_that_the_hub_first_gave(tiny_bert, tmp_path, monkeypatch):
    main, given = ["first"], []

    def download(model, file, revision):
        given.append(revision or main[0])
        return shutil.copytree(tiny_bert, tmp_path / model / given[-1], dirs_exist_ok=True) / file

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    keys = {"parser.pretrained": "lab/bert", "data.loader": "resident"}
    request = RunRequest(frozen("demo:roberta,base,smoke", keys), tmp_path / "run")
    with begin(request):
        main[0] = "second"
    (tmp_path / "run/pretrained/model.safetensors").unlink()  # Other hosts have no copy either.
    with begin(request) as run:
        assert run.folder.header()["hub_models"] == {"parser.pretrained": "lab/bert@first"}
        assert run.folder.has("pretrained/model.safetensors")
    assert set(given) == {"first"}


class HubWithoutWeights(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        is_there = self.path.endswith(".json")
        self.send_response(200 if is_there else 404)
        self.send_header("X-Repo-Commit", "c" * 40)
        self.send_header(*(("ETag", '"e"') if is_there else ("X-Error-Code", "EntryNotFound")))
        self.send_header("Content-Length", "2")
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"{}")


def test_a_model_that_the_hub_has_without_a_file_is_refused_by_that_files_name(tmp_path):
    program = "from semtag_jax.families.pretrained import encoder; encoder.locate('lab/bert')"
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), HubWithoutWeights) as hub:
        threading.Thread(target=hub.serve_forever).start()
        # The library reads these on import, hence the process of its own.
        environment = {name: os.environ[name] for name in os.environ if not name.startswith("HF_")}
        environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "no_proxy": "*"}
        environment |= {"HF_HOME": str(tmp_path), "HF_HUB_DISABLE_TELEMETRY": "1"}
        try:
            command = [sys.executable, "-c", program]
            result = subprocess.run(command, env=environment, capture_output=True, text=True)
        finally:
            hub.shutdown()
    assert "InputError: the pretrained model lab/bert has no model.safetensors" in result.stderr


def test_a_cached_model_is_found_without_the_hub(tiny_bert, tmp_path, monkeypatch):
    cached = shutil.copytree(tiny_bert, tmp_path / "models--lab--bert/snapshots" / ("c" * 40))
    (tmp_path / "models--lab--bert/refs").mkdir()
    (tmp_path / "models--lab--bert/refs/main").write_text(cached.name)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", None)
    assert locate("lab/bert") == locate(f"lab/bert@{cached.name}") == cached


@pytest.mark.parametrize(("spec", "is_default"), [("custom", True), ("custom:minilm", False)])
def test_a_default_model_that_cannot_be_fetched_names_the_preset_without_one(
    semtag, tmp_path, monkeypatch, spec, is_default
):
    def download(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    (tmp_path / "a.tsv").write_text("".join(f"brew {n}\tbrew(cups={n})\n" for n in range(20)))
    status, _, log = semtag(f"--config={spec}", "--config.data.path=a.tsv", "--workdir=run")
    message = log.splitlines()[-1]
    assert (status, "no route" in message) == (2, True)
    assert ("--config=custom:scratch" in message) == is_default


def test_a_run_and_its_final_parser_share_one_copy_that_is_read_once(tiny_bert, tmp_path):
    settings = frozen("demo:roberta,base,smoke", {"parser.pretrained": str(tiny_bert)})
    vocabularies = Vocabularies.of([Instance(("to",), ("TO",))])
    settings = settings.with_values({"finetune.pretrained_layers": 1})
    pretrained = PretrainedInput.for_training(settings, vocabularies, None)
    run, final = RunFolder(tmp_path), RunFolder(tmp_path / "final")
    for folder in (run, final):
        pretrained.save(folder)
        loaded = PretrainedInput.load(settings, vocabularies, folder)
        assert loaded.frozen.encoder is pretrained.frozen.encoder
    weights = "pretrained/model.safetensors"
    assert (tmp_path / weights).samefile(tmp_path / "final" / weights)
    assert not (tmp_path / weights).samefile(tiny_bert / "model.safetensors")
    (tmp_path / weights).write_text("damaged")
    with pytest.raises(InputError, match="cannot read the pretrained model"):
        PretrainedInput.load(settings, vocabularies, run)
