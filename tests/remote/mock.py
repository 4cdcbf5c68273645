"""A loopback server that speaks OpenAI's API, and answers as a test tells it to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    path: str
    authorization: str | None
    body: dict


class MockEndpoint(ThreadingHTTPServer):
    """`answer` takes a request's body. It gives a reply, (status, reply, headers), or "drop"."""

    request_queue_size = 64

    def __init__(self, answer=lambda body: {}):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answer = answer
        self.faults = []  # answers for the next requests, before `answer` is asked
        self.requests = []
        threading.Thread(target=self.serve_forever, args=(0.005,)).start()

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        mock.requests.append(Request(self.path, self.headers["Authorization"], body))
        answer = mock.faults.pop(0) if mock.faults else mock.answer(body)
        if answer == "drop":
            return
        status, reply, headers = answer if isinstance(answer, tuple) else (200, answer, {})
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass
