"""Each provider's real LangChain client, against a loopback server that speaks its protocol."""

import pytest

from tests.engine.chat_model.server import Fails, Says, calls

QUESTION = "how many copies of Moby Dick do we have"
PLAN = calls("query", figures=["copies"], filters=["book=B01"])
FINES = "what is the fine for an overdue book?"
DRAFT = "The fine is 0.20 a day [1]."
# The package that each needs, and its settings.
PROVIDERS = {
    "anthropic": ("langchain_anthropic", {"model": "anthropic:m"}),
    "gemini": ("langchain_google_genai", {"model": "google_genai:gemini-3-flash"}),
    "ollama": ("langchain_ollama", {"model": "ollama:m"}),
    "responses": ("langchain_openai", {"model": "azure_openai:m"}),
}


@pytest.fixture(params=PROVIDERS)
def other(request, open_chat, server):
    package, settings = PROVIDERS[request.param]
    pytest.importorskip(package)
    azure = {"api_key": "k", "api_version": "v", "use_responses_api": True}
    options = azure if request.param == "responses" else {}
    return open_chat(**settings, base_url=server.url.removesuffix("/v1"), model_options=options)


def test_a_provider_plans_mends_follows_up_and_writes(other):
    unknown_tool, unknown_measure = calls("count_books", n=1), calls("query", figures=["copy"])
    for wrong in (unknown_tool, unknown_measure):
        reply = other.say(QUESTION, wrong, PLAN)
        assert reply.text == "11 copies (Moby Dick)."
        assert (reply.usage.model_calls, reply.usage.input_tokens) == (2, 200)
    assert other.say(FINES, calls("documents", text=FINES), Says(DRAFT)).text.startswith(DRAFT)

    for finish in (None, "length", "content_filter"):
        other.new_thread()
        reply = other.say(FINES, calls("documents", text=FINES), Says(DRAFT, finish=finish))
        assert reply.text.startswith("“The fine"), finish

    for fault, named in {401: "refused the key", 404: "does not know that chat model"}.items():
        other.new_thread()
        reply = other.say(QUESTION, Fails(fault))
        assert named in reply.text and reply.usage.model_calls == 1
    other.new_thread()
    assert other.say(QUESTION, Fails(503), PLAN).usage.model_calls == 2


@pytest.mark.parametrize(
    ("fault", "named"),
    [
        (Fails(429, "Check your plan.", details={"code": "insufficient_quota"}), "quota or credit"),
        (Fails(429, "Quota exceeded: RequestsPerDayPerProject"), "quota or credit"),
        (Fails(400, "Your credit balance is too low."), "quota or credit"),
        (Fails(402), "quota or credit"),
        (Fails(403, "Country, region, or territory not supported"), "this region"),
        (Fails(400, "User location is not supported for the API use."), "this region"),
        (Fails(403, "Project p does not have access to model m"), "this key may not use it"),
        (Fails(403, "Forbidden"), "denies access"),
        (Fails(400, "API key not valid."), "refused the key"),
        (Fails(400, "library/tiny:latest does not support tools"), "cannot call tools"),
        (Fails(400, '"auto" tool choice requires --tool-call-parser'), "cannot call tools"),
        (Fails(500, "tools param requires --jinja flag"), "cannot call tools"),
        (Says("<think>First I should", finish="length"), "output limit on thinking"),
    ],
)
def test_a_fault_that_no_retry_mends_is_named_at_once(chat, fault, named):
    reply = chat.say(QUESTION, fault)
    assert named in reply.text and reply.usage.model_calls == 1


def test_a_reasoning_model_is_asked_again_without_what_it_refuses(open_chat):
    chat = open_chat()
    chat.server.extra_fields.add("max_completion_tokens")
    refusal = Fails(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
    assert chat.say(QUESTION, refusal, PLAN).text == "11 copies (Moby Dick)."
    chat.say(QUESTION, PLAN)
    sampling = {"temperature", "max_tokens", "max_completion_tokens"}
    assert [sampling & set(each) for each in chat.server.requests] == [
        {"temperature", "max_tokens"},
        *[{"max_completion_tokens"}] * 2,
    ]


def test_azure_is_sent_no_temperature_and_no_max_tokens(open_chat):
    chat = open_chat(model="azure_openai:m", model_options={"api_key": "k", "api_version": "v"})
    chat.server.extra_fields.add("max_completion_tokens")
    assert chat.say(QUESTION, PLAN).text == "11 copies (Moby Dick)."
    assert not {"temperature", "max_tokens"} & set(chat.server.requests[0])
