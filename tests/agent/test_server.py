"""`langgraph dev`, driven by the SDK's client over its REST API."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(
    not os.environ.get("REQUIRE_SERVER"),
    reason="install the server extra, and set REQUIRE_SERVER=1",
)


@pytest.fixture
def client(tmp_path):
    import httpx
    from langgraph_sdk import get_sync_client

    shutil.copy(Path(__file__).parents[2] / "langgraph.json", tmp_path)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload"]
    quiet = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}
    env = os.environ | quiet | {"ASSISTANT_DOMAIN": "library"}
    with (tmp_path / "log").open("w") as log:
        server = subprocess.Popen(
            [*command, "--port", str(port)], cwd=tmp_path, env=env, stdout=log, stderr=log
        )
    try:
        client = get_sync_client(url=f"http://127.0.0.1:{port}", api_key=None)
        for _ in range(600):
            assert server.poll() is None, (tmp_path / "log").read_text()
            try:
                client.assistants.search()
                break
            except httpx.TransportError:
                time.sleep(0.2)
        yield client
    finally:
        server.terminate()
        server.wait()


def test_threads_users_and_streams(client):
    def say(text, thread=None, **context):
        thread = thread or client.threads.create()["thread_id"]
        messages = {"messages": [{"role": "user", "content": text}]}
        state = client.runs.wait(thread, "assistant", input=messages, context=context or None)
        return state["messages"][-1]["content"]

    thread = client.threads.create()["thread_id"]
    assert say("How many copies of Moby Dick do we have?", thread).startswith("11 ")
    assert say("And at Riverside?", thread).startswith("3 ")

    say("Remember that my branch is Riverside", user="ann")
    recalled = [
        say("What do you remember about me?", **who)
        for who in ({"user": "ann"}, {"user": "bo"}, {})
    ]
    assert ["Riverside" in text for text in recalled] == [True, False, False]

    for who, copies in (({}, "3 "), ({"user": "ann"}, "5 ")):
        say("Move 2 Moby Dick from Central to Riverside", thread, **who)
        say("yes", thread, **who)
        assert say("How many copies of Moby Dick are at Riverside?").startswith(copies)

    parts = client.runs.stream(
        thread, "assistant", input={"message": "hello"}, stream_mode="messages-tuple"
    )
    [greeting] = [part.data[0]["content"] for part in parts if part.event == "messages"]
    assert greeting.startswith("Hello")
    [known] = client.assistants.search()
    schemas = client.assistants.get_schemas(known["assistant_id"])
    assert set(schemas["context_schema"]["properties"]) == {"user", "may_confirm"}
    assert set(schemas["input_schema"]["properties"]) == {"messages", "message"}
