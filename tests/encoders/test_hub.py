import http.server
import os
import shutil
import subprocess
import sys
import threading

import pytest

from semtag_jax.runs.start import Request, begin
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
    pytest.importorskip("huggingface_hub")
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
