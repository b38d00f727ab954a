"""Runs hotspur's server on a free loopback port, and asks it questions."""

import contextlib
import http.client
import json
import re
import signal
from urllib.parse import urlencode

from harness import TIMEOUT_S

URL = re.compile(r"http://127\.0\.0\.1:(\d+)/\?token=([0-9a-f]{32})\n")


class Server:
    def __init__(self, process, url_line):
        self.process = process
        self.url = url_line.strip()
        port, self.token = URL.fullmatch(url_line).groups()
        self.port = int(port)
        self.errors = None

    def fetch(self, target, method="GET", headers=None):
        """Gives the response, with its text in `body`."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_S)
        with contextlib.closing(connection):
            connection.request(method, target, headers=headers or {})
            response = connection.getresponse()
            response.body = response.read().decode()
            return response

    def ask(self, request, status=200, **parameters):
        """A list repeats its parameter. `group_by` stands for group-by, and `from_` for from."""
        named = {name.strip("_").replace("_", "-"): value for name, value in parameters.items()}
        response = self.fetch(f"/api/{request}?{urlencode({**named, 'token': self.token}, True)}")
        assert response.status == status, response.body
        return json.loads(response.body)


@contextlib.contextmanager
def serving(hotspur, *arguments, stream="stdout", status=0, **options):
    """`arguments` are the whole command. It must stop at Ctrl-C, with `status`."""
    with hotspur.start(*arguments, **options) as process:
        try:
            line = next(filter(URL.fullmatch, getattr(process, stream)), None)
            assert line, process.stderr.read()
            server = Server(process, line)
            yield server
            process.send_signal(signal.SIGINT)
            process.wait(TIMEOUT_S)
            server.errors = process.stderr.read()
            assert process.returncode == status, server.errors
        finally:
            process.kill()


def viewing(result):
    return serving(result.hotspur, "view", result.path, "--no-open")
