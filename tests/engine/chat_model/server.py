"""A strict loopback server that speaks OpenAI's chat protocol, and answers from a script.

It refuses what a real provider would refuse: an unknown field, a malformed tool, or a tool call
that is not followed by a result with its id. dialects.py adds the other providers' protocols.
"""

import json
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from tests.engine.chat_model.dialects import DIALECTS

FIELDS = {"model", "messages", "tools", "stream", "stream_options", "temperature", "max_tokens"}


@dataclass
class Says:
    """Text, or tool calls as (name, arguments). A string of arguments is sent as it is."""

    text: str = ""
    calls: tuple = ()
    # None cuts the stream before its end.
    finish: str | None = "stop"
    # Held back until this is set.
    when: threading.Event | None = None


@dataclass
class Fails:
    status: int
    message: str = "failed"
    headers: dict = field(default_factory=dict)
    # More fields of the error, such as its code.
    details: dict = field(default_factory=dict)


class Hangs:
    """Sends nothing, and waits for the client to hang up."""

    def __init__(self):
        self.hung_up = threading.Event()


def calls(name, /, **arguments):
    return Says(calls=((name, arguments),))


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.reset()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def reset(self):
        self.script = []
        # Answers whatever the script does not.
        self.otherwise: Callable = lambda body: Fails(400, "the script has run out")
        self.extra_fields = set()
        self.requests, self.answers, self.keys, self.refused = [], [], [], []
        self.ids = count(1)

    def will(self, *answers):
        self.script += answers

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(body)
        server.keys.append(self.headers["Authorization"])
        check, stream = next((v for k, v in DIALECTS.items() if k in self.path), (None, None))
        try:
            assert check or "/chat/completions" in self.path
            check(body) if check else _check(body, FIELDS | server.extra_fields)
        except (AssertionError, KeyError, ValueError) as error:
            server.refused.append(repr(error))
            return self._fail(Fails(400, repr(error)))
        answer = server.script.pop(0) if server.script else server.otherwise(body)
        server.answers.append((body, answer))
        if isinstance(answer, Hangs):
            self.rfile.read(1)
            return answer.hung_up.set()
        if isinstance(answer, Fails):
            return self._fail(answer)
        if answer.when:
            answer.when.wait(30)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        if stream:
            return self.wfile.write("".join(stream(answer)).encode())
        return self._stream(answer, body)

    def log_message(self, *_):
        pass

    def _fail(self, fault):
        self.send_response(fault.status)
        for name, value in {"Content-Type": "application/json", **fault.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(
            json.dumps({"error": {"message": fault.message, **fault.details}}).encode()
        )

    def _stream(self, says, body):
        deltas = [{"role": "assistant"}, *({"content": piece} for piece in _halves(says.text))]
        for at, (name, arguments) in enumerate(says.calls):
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            first = {
                "id": f"id{next(self.server.ids):07}",
                "type": "function",
                "function": {"name": name},
            }
            parts = [first, *({"function": {"arguments": piece}} for piece in _halves(text))]
            deltas += [{"tool_calls": [{"index": at, **part}]} for part in parts]
        for delta in deltas:
            self._send({"choices": [{"index": 0, "delta": delta, "finish_reason": None}]})
        if says.finish:
            self._send({"choices": [{"index": 0, "delta": {}, "finish_reason": says.finish}]})
            if body.get("stream_options", {}).get("include_usage"):
                usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
                self._send({"choices": [], "usage": usage})
            self.wfile.write(b"data: [DONE]\n\n")

    def _send(self, chunk):
        chunk = {"id": "c", "object": "chat.completion.chunk", "created": 0, "model": "m", **chunk}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())


def _halves(text):
    return filter(None, (text[: len(text) // 2], text[len(text) // 2 :]))


def _check(body, fields):
    assert set(body) <= fields, f"unknown fields {set(body) - fields}"
    assert body["stream"] and body.get("tools") != []
    for tool in body.get("tools", ()):
        assert re.fullmatch(r"[\w-]{1,64}", tool["function"]["name"], re.ASCII)
        assert tool["type"] == "function" and tool["function"]["parameters"]["type"] == "object"
        for part in tool["function"]["parameters"]["properties"].values():
            assert part.get("type") != "array" or "items" in part, "an array needs items"
            assert part.get("enum") != [], "an enum needs values"
    declared = {tool["function"]["name"] for tool in body.get("tools", ())}
    awaited, last = [], None
    for at, message in enumerate(body["messages"]):
        role = message["role"]
        assert (role == "system") == (at == 0), "one system message, and first"
        assert role != last or role == "tool", f"two {role} messages in a row"
        if role == "tool":
            assert awaited and message["tool_call_id"] == awaited.pop(0), "a result with no call"
        else:
            assert not awaited, "a call with no result"
            awaited = [call["id"] for call in message.get("tool_calls", ())]
            assert awaited or message["content"], "an empty message"
        for call in message.get("tool_calls", ()):
            assert call["function"]["name"] in declared, "a call to a tool that is not declared"
            assert re.fullmatch(r"[A-Za-z0-9]{9}", call["id"]), "an id that Mistral would refuse"
            assert isinstance(json.loads(call["function"]["arguments"]), dict)
        last = role
    assert not awaited and last in ("user", "tool")
