"""A local HTTP server that stands in for GitHub and for the model hub."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REVISION = "a" * 40


@contextmanager
def serving(files):
    """Serve `files`, by path. Paths in `server.cut` get half their bytes; `server.hits` lists requests."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            path = self.path.split("?")[0]
            server.hits.append(path)
            body = files.get(path, b"")
            self.send_response(200 if path in files else 404)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("X-Repo-Commit", REVISION)
            self.end_headers()
            return body[: len(body) // 2] if path in server.cut else body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.cut, server.hits = f"http://127.0.0.1:{server.server_port}", set(), []
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
