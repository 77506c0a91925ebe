"""A model hub on loopback, which can hang, break off, or send the wrong bytes."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        if "/resolve/" not in self.path:
            self.send_error(404)
            return
        start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
        hub.requests.append((self.path, start))
        hub.requested.set()
        hub.answering.wait()
        with suppress(ConnectionError):
            if start >= hub.breaks_at:
                self.send_error(503)
                return
            self.send_response(206)
            self.send_header("Content-Length", str(len(hub.content) - start))
            self.end_headers()
            self.wfile.write(hub.content[start : hub.breaks_at])

    def log_message(self, *_):
        pass


@contextmanager
def serving(content=b""):
    """It hangs until `answering` is set, and sends nothing past `breaks_at`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as hub:
        hub.content, hub.breaks_at, hub.requests = content, len(content), []
        hub.requested, hub.answering = threading.Event(), threading.Event()
        hub.url = f"http://127.0.0.1:{hub.server_port}"
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield hub
        finally:
            hub.answering.set()
            hub.shutdown()
