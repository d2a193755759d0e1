"""A stand-in for a large model's server, on loopback, so that the real client meets each fault."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from dajare_rl.llm.config import LLMConfig


class StandIn(ThreadingHTTPServer):
    """`answer` maps an item to its answer's fields. `script` holds replies that come first: see `Handler.send`."""

    def __init__(self, cache):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.cache = f"http://127.0.0.1:{self.server_port}/v1", cache
        self.answer, self.script, self.requests, self.closing = lambda item: {}, [], [], threading.Event()
        self.flags = ["--llm.url", self.url, "--llm.model", "stand-in", "--llm.cache", str(cache)]

    def config(self, **settings):
        return LLMConfig(**{"url": self.url, "model": "stand-in", "cache": self.cache, "concurrency": 1} | settings)

    @property
    def batches(self):
        return [items_of(request) for request in self.requests]


def items_of(request):
    return [json.loads(line) for line in request["messages"][1]["content"].split("\n")]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"key": self.headers["Authorization"], "path": self.path})
        if not (self.server.script and (reply := self.server.script.pop(0))):
            answers = ({"id": item["id"]} | self.server.answer(item) for item in items_of(request))
            reply = {"content": "\n".join(map(json.dumps, answers))}
        self.send(**reply)

    def send(self, status=200, body=None, headers=(), finish_reason="stop", hang=None, **message):
        if hang:
            hang()
            self.server.closing.wait()
            return
        body = {"choices": [{"message": message, "finish_reason": finish_reason}]} if body is None else body
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json", "Retry-After-Ms": "1"} | dict(headers)).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    monkeypatch.delenv("DAJARE_API_KEY", raising=False)
    with StandIn(tmp_path / "cache.sqlite") as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()
