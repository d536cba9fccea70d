"""A `heed serve` on a free port of the loopback interface."""

import http.client
import json
import re
from contextlib import contextmanager

from support import PATIENCE, read_until, start_heed


class Server:
    def __init__(self, process):
        self.process = process
        log = read_until(process.stderr.fileno(), b"listening on")
        self.port = int(re.search(rb"http://127\.0\.0\.1:(\d+)\n", log)[1])
        self.url = f"http://127.0.0.1:{self.port}/"

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def request(self, method, route, body=None, headers=None):
        connection = self.connect()
        try:
            connection.request(method, route, body, headers or {})
            response = connection.getresponse()
            return response.status, json.loads(response.read())
        finally:
            connection.close()

    def translate(self, q, **parameters):
        body = json.dumps({"q": q, "source": "en", "target": "de", **parameters})
        return self.request("POST", "/translate", body, {"Content-Type": "application/json"})


@contextmanager
def serving(*arguments, **options):
    with start_heed("serve", *arguments, "--port", 0, **options) as process:
        try:
            yield Server(process)
        finally:
            process.kill()
