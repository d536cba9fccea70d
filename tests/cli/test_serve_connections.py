"""The server's connections: unwanted bodies, clients that leave, stop signals, and threads that cannot start."""

import json
import resource
import select
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import pytest
from serving import serving
from support import PATIENCE, limiter, read_until

# This is a whole request, and is larger than the buffer with which the library reads headers.
DECOY = b"GET /languages HTTP/1.1\r\n\r\n" * 1000


@pytest.fixture(scope="module")
def server(untrained_model):
    with serving(untrained_model, "--max-body", 1000) as running:
        yield running


def ask(connection, *request):
    connection.request(*request)
    response = connection.getresponse()
    return response.status, response.read()


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE", "GET", "HEAD", "OPTIONS"])
def test_an_unwanted_body_leaves_the_connection_good(server, method):
    mislabelled = {"Content-Type": "multipart/form-data; boundary=b", "Content-Encoding": "gzip"}
    with closing(server.connect()) as connection:
        connection.connect()
        connection.auto_open = 0
        for body, headers in [(DECOY, {}), (iter([DECOY, DECOY]), {}), (DECOY, mislabelled), (None, {})]:
            assert ask(connection, method, "/no%0Athing", body, headers)[0] == 404
            assert ask(connection, "GET", "/health", DECOY) == (200, b'{"status":"ok"}')
        assert ask(connection, "POST", "/translate", DECOY)[0] == 413
        assert ask(connection, "HEAD", "/health") == (200, b"")
        assert ask(connection, "POST", "/translate", "q=")[0] == 200


@pytest.mark.parametrize(
    "head",
    [
        b"POST /translate HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nno size\r\n",
        b"GET /health HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nno size\r\n",
        b"no request\r\n",
    ],
    ids=["wanted", "unwanted", "no-http"],
)
def test_a_request_without_a_clear_end_is_the_connections_last(server, head):
    with socket.create_connection(("127.0.0.1", server.port), PATIENCE) as client:
        client.sendall(head + DECOY)
        headers, body = client.makefile("rb").read().split(b"\r\n\r\n")
    assert headers.startswith(b"HTTP/1.1 400")
    assert b"Connection: close" in headers
    assert "error" in json.loads(body)


@contextmanager
def overworked(model, separator, *options):
    """A server whose one place in the queue is taken by hours of work, and the connection that asked for it."""
    slow = "--threads", 1, "--set", "decoding.beam=64", "--set", "decoding.max_length_extra=30"
    with serving(model, "--max-queue", 1, *slow, *options) as server, closing(server.connect()) as connection:
        body = json.dumps({"q": f"Go.{separator}" * 200_000})
        connection.request("POST", "/translate", body)
        while server.translate("")[0] != 429:
            # The probe can take the place first.
            if select.select([connection.sock], [], [], 0)[0]:
                response = connection.getresponse()
                assert (response.status, bool(response.read())) == (429, True)
                connection.request("POST", "/translate", body)
        yield server, connection


@pytest.mark.parametrize("separator", ["\n", " "], ids=["many-lines", "one-line"])
def test_the_work_stops_when_the_client_leaves(untrained_model, separator):
    with overworked(untrained_model, separator) as (server, connection):
        connection.close()
        deadline = time.monotonic() + PATIENCE
        while (status := server.translate("Go.")[0]) == 429:
            assert time.monotonic() < deadline
        assert status == 200


def test_sigterm_has_a_deadline_for_work_and_for_slow_clients(untrained_model):
    with overworked(untrained_model, " ", "--stop-timeout", 0) as (server, connection):
        with socket.create_connection(("127.0.0.1", server.port), PATIENCE) as slow:
            slow.sendall(b"POST /translate HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 99999\r\n\r\n")
            read_until(slow.fileno(), b"100 Continue")
            server.process.send_signal(signal.SIGTERM)
            assert connection.getresponse().status == 503
            # A byte now and then keeps the read from timing out.
            with suppress(ConnectionError):
                for _ in range(10 * PATIENCE):
                    select.select([slow], [], [], 0.1)
                    slow.send(b"q")
                pytest.fail("the server still reads")
        assert server.process.wait(PATIENCE) == 128 + signal.SIGTERM
        assert b"have 0 seconds" in server.process.stderr.read()


def room_for_threads(count):
    """A thread's stack is as large as RLIMIT_STACK says. Unlike the limit on processes, these bind root too."""
    return {resource.RLIMIT_STACK: 4 << 30, resource.RLIMIT_AS: (4 * count + 3) << 30}


@pytest.mark.parametrize("count", [0, 1])
def test_too_few_threads_are_an_error(heed, untrained_model, count):
    result = heed("serve", untrained_model, "--port", 0, "--threads", 1, limits=room_for_threads(count), status=1)
    assert "ulimit -u" in result.err.splitlines()[-1]


def test_connections_take_turns_on_the_threads_that_can_start(untrained_model):
    with serving(untrained_model, "--threads", 1, preexec_fn=limiter(room_for_threads(2))) as server:
        with closing(server.connect()) as kept, ThreadPoolExecutor(8) as pool:
            assert ask(kept, "GET", "/health")[0] == 200
            answers = [pool.submit(server.translate, "Go.") for _ in range(8)]
            read_until(server.process.stderr.fileno(), b"connections take turns")
        assert [answer.result()[0] for answer in answers] == [200] * 8
