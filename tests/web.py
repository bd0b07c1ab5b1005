"""A small web server on loopback, for pictures to be fetched from."""

import threading
from collections import Counter
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked[self.path] += 1
        answer = self.server.pages.get(self.path, (404, {}, b""))
        status, headers, body = answer(self.server.asked[self.path]) if callable(answer) else answer
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_arguments):
        pass


@contextmanager
def web_server(pages, host="127.0.0.1"):
    """A page is a status, headers and a body, or a function from the number of the request to those."""
    with ThreadingHTTPServer((host, 0), Handler) as server:
        server.pages, server.asked, server.url = pages, Counter(), f"http://{host}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
