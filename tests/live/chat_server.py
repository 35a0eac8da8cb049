"""Ollama's and OpenAI's chat protocols on loopback."""

import json
from collections import deque

from tests.live.loopback import Server

PROVIDERS = ["ollama", "openai"]
USAGE = {"prompt_tokens": 30, "completion_tokens": 3, "total_tokens": 33}


def streams(*lines, finish=True):
    """A fault for `ChatServer.faults`: these lines in place of the reply."""

    def send(handler):
        is_ollama = handler.path.endswith("/api/chat")
        form = "{}\n" if is_ollama else "data: {}\n\n"
        chunks = [form.format(json.dumps(line)).encode() for line in lines]
        kind = "application/x-ndjson" if is_ollama else "text/event-stream"
        handler.send_chunks(kind, chunks, finish=finish)

    return send


def chunk(finish_reason=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}


class ChatServer(Server):
    text, error, ollama_version, finish, usage = "Hello.", None, None, True, USAGE

    def __init__(self):
        super().__init__()
        self.faults = deque()  # Each takes the place of one reply.
        self.keys = []

    def look_up(self, handler):
        self.look_ups.append(handler.path)
        version = self.ollama_version
        handler.send_json(*(200, {"version": version}) if version else (404, {}))

    def answer(self, handler, body):
        self.requests.append(body)
        self.keys.append(handler.headers["Authorization"])
        is_ollama = handler.path.endswith("/api/chat")
        message = {"role": "assistant", "content": self.text}
        if self.faults:
            self.faults.popleft()(handler)
        elif self.error:
            status, text = self.error
            handler.send_json(status, {"error": text if is_ollama else {"message": text}})
        elif is_ollama:
            counts = {"prompt_eval_count": 30, "eval_count": 3}
            line = {"message": message, "done": True, "done_reason": "stop", **counts}
            streams(line, finish=self.finish)(handler)
        elif body.get("stream"):
            lines = chunk("stop", **message), {"choices": [], "usage": self.usage}
            streams(*lines, finish=self.finish)(handler)
        else:
            choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
            handler.send_json(200, {"choices": choices, "usage": self.usage})
