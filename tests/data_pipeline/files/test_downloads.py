import hashlib
import http.server
import io
import tarfile
import threading
import time

import pytest

from data_pipeline.errors import InputError
from data_pipeline.files import downloads
from data_pipeline.files.downloads import Archive, SourceFile, fetch

CONTENT = b"ferry to ci0\t( to ci0 )\n" * 100
SHA256 = hashlib.sha256(CONTENT).hexdigest()


def packed(*names):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:bz2") as tar:
        for name in names:
            member = tarfile.TarInfo(name)
            member.size = len(name)
            tar.addfile(member, io.BytesIO(name.encode()))
        link = tarfile.TarInfo("data/link")
        link.type, link.linkname = tarfile.SYMTYPE, "a.txt"
        tar.addfile(link)
    return buffer.getvalue()


ARCHIVE = packed("data/b.txt", "../stray.txt", "data/large.db", "./data/a.txt")


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        bodies = {"/whole": CONTENT, "/cut": CONTENT[:50], "/other": CONTENT[::-1], "/tar": ARCHIVE}
        body = CONTENT if self.path == "/stall" else bodies.get(self.path)
        if body is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT if self.path == "/cut" else body)))
        self.end_headers()
        if self.server.requests == ["/stall"]:
            self.wfile.write(body[:50])
            self.rfile.read()  # Until the client gives up.
        else:
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("SEMTAG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("SEMTAG_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(time, "sleep", lambda seconds: None)  # Between attempts.
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def source(server, route):
    return SourceFile("ferries/pairs.tsv", f"http://127.0.0.1:{server.server_port}/{route}", SHA256)


def test_a_file_is_downloaded_once(server):
    for _ in range(2):
        (path,) = fetch([source(server, "whole")])
    assert path.read_bytes() == CONTENT
    assert server.requests == ["/whole"]


def test_a_download_that_stalls_is_tried_again(server, tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 1)
    (path,) = fetch([source(server, "stall")])
    assert (path, path.read_bytes()) == (tmp_path / "cache/downloads/ferries/pairs.tsv", CONTENT)
    assert server.requests == ["/stall", "/stall"]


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
        fetch(
            [SourceFile("absent.tsv", source(server, "whole").url, SHA256), source(server, "whole")]
        )
    assert path.read_bytes() == b"damaged"
    assert not server.requests


def archive(server, members=("data/a.txt", "data/b.txt")):
    url = f"http://127.0.0.1:{server.server_port}/tar"
    return Archive("ferries/data.tar.bz2", url, hashlib.sha256(ARCHIVE).hexdigest(), members)


def test_only_the_expected_members_of_an_archive_are_unpacked(server, tmp_path):
    fetch([archive(server)])[0].unlink()  # As if the job had been killed halfway.
    assert [path.read_text() for path in fetch([archive(server)])] == ["./data/a.txt", "data/b.txt"]
    names = {path.name for path in tmp_path.rglob("*") if path.is_file()}
    assert names == {"a.txt", "b.txt", "data.tar.bz2"}
    assert server.requests == ["/tar"]


@pytest.mark.parametrize("member", ["data/absent.txt", "data/link"])
def test_a_member_must_be_a_plain_file(server, member):
    with pytest.raises(InputError, match=f"lacks {member}"):
        fetch([archive(server, (member,))])


def test_semtag_data_may_hold_an_archive_or_all_its_members(server, tmp_path):
    folder = tmp_path / "data/ferries"
    folder.mkdir(parents=True)
    (folder / "data.tar.bz2").write_bytes(ARCHIVE)
    assert all(tmp_path / "cache" in path.parents for path in fetch([archive(server)]))
    (folder / "a.txt").write_text("mine")
    with pytest.raises(InputError, match=r"lacks b\.txt"):
        fetch([archive(server)])
    (folder / "b.txt").write_text("mine")
    assert fetch([archive(server)]) == [folder / "a.txt", folder / "b.txt"]
    assert not server.requests
