"""An upload over the limit gets the site's own message."""

import socket
from http.client import HTTPConnection

import requests

from groundhog_common import limits
from groundhog_web import oversize

MESSAGE = "Uploads may have 200 MB."


def test_an_upload_over_the_limit_gets_the_message(site):
    site.env["GROUNDHOG_BROKER_URL"] = "memory://"  # so no worker starts
    site.serve()

    # Unlike requests, this client fails if the connection is reset while it sends.
    def post(path, megabytes, headers):
        connection = HTTPConnection("127.0.0.1", site.port, timeout=20)
        connection.request("POST", path, (bytes(limits.MB) for _ in range(megabytes)), headers)
        with connection.getresponse() as response:
            assert response.status == 413 and MESSAGE in response.read().decode()
            return response.getheader("Content-Type")

    declared = {"Content-Length": str(250 * limits.MB)}
    assert post("/api/studies/", 250, declared) == "application/json"
    assert post("/", 250, declared).startswith("text/html")
    assert post("/api/studies/", 250, {}) == "application/json"  # chunked

    with socket.create_connection(("127.0.0.1", site.port), timeout=20) as asking:
        asking.sendall(b"POST / HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 2147483648\r\n")
        asking.sendall(b"Expect: 100-continue\r\n\r\n")
        assert asking.recv(12) == b"HTTP/1.1 413"
        assert requests.get(f"{site.url}/health/", timeout=20).ok


def test_discarding_ends_after_so_many_bytes_or_so_long(monkeypatch):
    for bound, value in (("MOST_BYTES", 3), ("MOST_SECONDS", -1), ("IDLE_SECONDS", -1), ("MOST_BYTES", 100)):
        ours, theirs = socket.socketpair()
        with monkeypatch.context() as patch, ours, theirs:
            patch.setattr(oversize, bound, value)
            watched = {}
            drain = oversize.Drain(ours, watched)
            theirs.sendall(b"more")
            drain.handle_read()
            assert drain.readable() == bool(watched) == (value == 100)
