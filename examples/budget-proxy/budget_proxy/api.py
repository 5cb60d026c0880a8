"""The HTTP interface of one worker."""

import json
import time
from http.server import BaseHTTPRequestHandler

CEILING_CENTS = 100
PRICE_CENTS = 10
MODEL_SECONDS = 0.2


class Handler(BaseHTTPRequestHandler):
    """Its `server` is the worker's ledger."""

    def do_GET(self):
        if self.path == "/version":
            self.answer(200, service="budget-proxy", version="1.0.0")
        elif self.path == "/spend":
            self.answer(200, cents=self.server.spent(self.account))
        else:
            self.answer(404, error="no such route")

    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path != "/complete":
            self.answer(404, error="no such route")
        elif self.server.charge(self.account, PRICE_CENTS):
            time.sleep(MODEL_SECONDS)  # This stands for the call to the paid model.
            self.answer(200, text="Certainly!")
        else:
            self.answer(429, error="the budget is spent")

    @property
    def account(self):
        return self.headers.get("X-Account", "")

    def answer(self, status, **fields):
        body = json.dumps(fields).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass
