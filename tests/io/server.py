"""A web server on this computer that gives the answers that a test queues for it."""

from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from typing import NamedTuple


class Answer(NamedTuple):
    """`missing` bytes are promised but never sent."""

    body: bytes = b""
    status: int = 200
    missing: int = 0
    headers: tuple[tuple[str, str], ...] = ()


@contextmanager
def serving(*answers):
    """Yields the server's address, and the list of the answers that it has yet to give."""
    queue = list(answers)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            answer = queue.pop(0)
            self.send_response_only(answer.status)
            for header in answer.headers:
                self.send_header(*header)
            self.send_header("Content-Length", str(len(answer.body) + answer.missing))
            self.end_headers()
            self.wfile.write(answer.body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", queue
        finally:
            server.shutdown()
