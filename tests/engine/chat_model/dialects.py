"""How Anthropic, Gemini, Ollama and OpenAI's Responses API differ from OpenAI's chat protocol.

Each has a check, which refuses what that provider is known to refuse, and a stream of events.
"""

import json

SIGNATURE = "c2lnbmVk"


def _event(data):
    named = f"event: {data['type']}\n" if "type" in data else ""
    return f"{named}data: {json.dumps(data)}\n\n"


def check_anthropic(body):
    assert body["max_tokens"] and body["system"]
    roles = [message["role"] for message in body["messages"]]
    assert roles == ["user", "assistant"] * (len(roles) // 2) + ["user"]
    awaited = []
    for message in body["messages"]:
        blocks = [] if isinstance(message["content"], str) else message["content"]
        assert [b["tool_use_id"] for b in blocks if b["type"] == "tool_result"] == awaited
        awaited = [block["id"] for block in blocks if block["type"] == "tool_use"]


def stream_anthropic(says):
    usage = {"input_tokens": 100, "output_tokens": 10}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": []}
    events = [{"type": "message_start", "message": {**message, "usage": usage}}]
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": says.text})]
    blocks += [
        (
            {"type": "tool_use", "id": f"toolu_{at}", "name": name, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(arguments)},
        )
        for at, (name, arguments) in enumerate(says.calls)
    ]
    for at, (block, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": at, "content_block": block},
            {"type": "content_block_delta", "index": at, "delta": delta},
            {"type": "content_block_stop", "index": at},
        ]
    if says.finish:
        reason = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}
        delta = {"stop_reason": reason[says.finish], "stop_sequence": None}
        events += [{"type": "message_delta", "delta": delta, "usage": usage}]
        events += [{"type": "message_stop"}]
    return map(_event, events)


def check_gemini(body):
    def check_schema(schema):
        assert not {"$ref", "anyOf"} & schema.keys() and "type" in schema
        assert schema["type"].lower() != "object" or schema["properties"]
        for inner in (*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])):
            check_schema(inner)

    for tools in body.get("tools", ()):
        for tool in tools["functionDeclarations"]:
            check_schema(tool.get("parameters") or tool["parametersJsonSchema"])
    # The calls since the user last spoke must come back with their signatures.
    for content in reversed(body["contents"]):
        first = content["parts"][0]
        if content["role"] == "user" and "text" in first:
            break
        assert "functionCall" not in first or first["thoughtSignature"] == SIGNATURE


def stream_gemini(says):
    parts = [{"functionCall": {"name": name, "args": args}} for name, args in says.calls]
    parts = parts or [{"text": says.text}]
    parts[0]["thoughtSignature"] = SIGNATURE
    candidate = {"content": {"role": "model", "parts": parts}}
    if says.finish:
        reason = {"stop": "STOP", "length": "MAX_TOKENS", "content_filter": "SAFETY"}
        candidate["finishReason"] = reason[says.finish]
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
    return [_event({"candidates": [candidate], "usageMetadata": usage})]


def check_ollama(body):
    assert body["think"] is False and body["options"]["num_ctx"] > 4096
    declared = {tool["function"]["name"] for tool in body.get("tools", ())}
    for message in body["messages"]:
        assert {call["function"]["name"] for call in message.get("tool_calls", ())} <= declared


def stream_ollama(says):
    calls = [{"function": {"name": name, "arguments": args}} for name, args in says.calls]
    message = {"role": "assistant", "content": says.text, "tool_calls": calls}
    lines = [{"model": "m", "message": message, "done": False}]
    if says.finish:
        end = {"done": True, "done_reason": says.finish, "prompt_eval_count": 100, "eval_count": 10}
        lines.append({"model": "m", "message": {"role": "assistant", "content": ""}, **end})
    return [json.dumps(line) + "\n" for line in lines]


def check_responses(body):
    assert "temperature" not in body and body["max_output_tokens"] > 2000


def stream_responses(says):
    place = {"item_id": "i", "output_index": 0, "content_index": 0}
    events = [{"type": "response.output_text.delta", "delta": says.text, **place}]
    for at, (name, arguments) in enumerate(says.calls, start=1):
        item = {"type": "function_call", "id": f"f{at}", "call_id": f"c{at}", "name": name}
        item["arguments"] = json.dumps(arguments)
        events.append({"type": "response.output_item.added", "output_index": at, "item": item})
    if says.finish:
        status = "completed" if says.finish == "stop" else "incomplete"
        reason = {"length": "max_output_tokens"}.get(says.finish, says.finish)
        usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
        response = {"id": "r", "model": "m", "output": [], "status": status, "usage": usage}
        response["incomplete_details"] = None if says.finish == "stop" else {"reason": reason}
        events.append({"type": f"response.{status}", "response": response})
    return map(_event, events)


# By a part of the request's path.
DIALECTS = {
    "/messages": (check_anthropic, stream_anthropic),
    ":streamGenerateContent": (check_gemini, stream_gemini),
    "/api/chat": (check_ollama, stream_ollama),
    "/responses": (check_responses, stream_responses),
}
