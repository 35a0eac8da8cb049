"""A threaded HTTP server on loopback that answers in chunks, as model servers do."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.server.answer(self, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def do_GET(self):
        self.server.look_up(self)

    do_PUT = do_GET

    def send_json(self, status, body, **headers):
        self.send_chunks("application/json", [json.dumps(body).encode()], status, **headers)

    def send_chunks(self, content_type, chunks, status=200, finish=True, **headers):
        self.send_response(status)
        headers |= {"Content-Type": content_type, "Transfer-Encoding": "chunked"}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in [*chunks, *[b""] * finish]:
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        self.close_connection = self.close_connection or not finish

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.look_ups = []

    def look_up(self, handler):
        self.look_ups.append(handler.path)
        handler.send_json(404, {})

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()
