import hashlib
import http.server
import threading

import pytest

from data_pipeline.corpora.sources import Source, fetch
from data_pipeline.errors import InputError

CONTENT = b"ferry to ci0\t( to ci0 )\n" * 100
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        body = {"/whole": CONTENT, "/cut": CONTENT[:50], "/other": CONTENT[::-1]}.get(self.path)
        if body is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("SEMTAG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("SEMTAG_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def source(server, route):
    return Source("ferries/pairs.tsv", f"http://127.0.0.1:{server.server_port}/{route}", SHA256)


def test_a_file_is_downloaded_once(server):
    for _ in range(2):
        (path,) = fetch([source(server, "whole")])
    assert path.read_bytes() == CONTENT
    assert server.requests == ["/whole"]


@pytest.mark.parametrize(
    ("route", "cause"), [("cut", "IncompleteRead"), ("other", "SHA-256"), ("missing", "404")]
)
def test_a_failed_download_names_its_cause_and_leaves_nothing(server, tmp_path, route, cause):
    with pytest.raises(InputError, match=cause):
        fetch([source(server, route)])
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_without_a_connection_the_message_says_what_to_put_where(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match=r"(?s)SEMTAG_DATA.*ferries/pairs.tsv  from http.*demo"):
        fetch([source(server, "whole")])


def test_semtag_data_replaces_the_download_and_is_checked(server, tmp_path):
    path = tmp_path / "data/ferries/pairs.tsv"
    path.parent.mkdir(parents=True)
    path.write_bytes(CONTENT)
    assert fetch([source(server, "whole")]) == [path]
    path.write_bytes(b"damaged")
    with pytest.raises(InputError, match=r"pairs\.tsv is corrupt"):
        fetch([source(server, "whole")])
    assert path.read_bytes() == b"damaged"
    assert not server.requests
