"""Connects to a chat model through LangChain, with what each provider needs."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from langchain_core.language_models import BaseChatModel

from assistant.engine.core.errors import AssistantError

# Room for a plan or a short answer. Thinking counts against the limit, so it needs far more.
_OUTPUT_TOKENS, _THINKING_TOKENS = 2000, 8000

_KEY_VARIABLES = {
    "openai": "OPENAI_API_KEY",
    "deepseek": "DEEPSEEK_API_KEY",
    "dashscope": "DASHSCOPE_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "google_genai": "GOOGLE_API_KEY",
}
_EXTRAS = {"anthropic": "anthropic", "google_genai": "gemini", "ollama": "ollama"}
# Services that speak OpenAI's protocol. Thinking is turned off, because DeepSeek then wants its
# reasoning sent back with every earlier tool call, and old reasoning is not kept.
_COMPATIBLE: dict[str, tuple[str, dict[str, Any]]] = {
    "deepseek": ("https://api.deepseek.com", {"thinking": {"type": "disabled"}}),
    "dashscope": ("https://dashscope.aliyuncs.com/compatible-mode/v1", {"enable_thinking": False}),
}


@dataclass(frozen=True)
class Endpoint:
    model: BaseChatModel = field(repr=False)
    key_variable: str = "the model's settings"
    key: str = field(default="", repr=False)
    # Whether a single request can be given a timeout of its own.
    takes_timeout: bool = False
    # Not every LangChain model streams its tool calls, so one that a program passes in is invoked.
    streams: bool = False
    # Whether a whole stream always says why it ended, so that one which does not was cut.
    signals_end: bool = False
    # The same model with no temperature and no `max_tokens`, and whether it has refused those.
    reasoning_model: BaseChatModel | None = field(default=None, repr=False)
    reasons: threading.Event = field(default_factory=threading.Event, repr=False)


def connect(
    name: str,
    base_url: str | None,
    options: Mapping[str, Any],
    timeout: float,
    environ: Mapping[str, str],
) -> Endpoint:
    """`name` is `provider:model`. `options` go to `init_chat_model`, over the defaults here."""
    from langchain.chat_models import init_chat_model

    provider, _, model = name.partition(":")
    if not (provider and model):
        raise AssistantError(f"Bad setting model: write {name!r} as provider:name.")
    if base_url and not base_url.startswith(("http://", "https://")):
        raise AssistantError("Bad setting base_url: it must start with http:// or https://.")
    variable = _KEY_VARIABLES.get(provider, f"{provider.upper()}_API_KEY")
    if provider == "google_genai" and variable not in environ and "GEMINI_API_KEY" in environ:
        variable = "GEMINI_API_KEY"
    key = str(options.get("api_key") or environ.get(variable, "")).strip()
    if provider in _KEY_VARIABLES and not (key or base_url):
        raise AssistantError(
            f"Set {variable} to use {name}. A local ASSISTANT_BASE_URL needs none."
        )
    if not (key.isascii() and key.isprintable()):
        raise AssistantError(f"{variable} holds characters that a key cannot have.")

    client = "openai" if provider in _COMPATIBLE else provider
    shared = {"model_provider": client, **_arguments(provider, base_url, timeout)}
    if provider in _KEY_VARIABLES:
        shared["api_key"] = key or "none"
    try:
        chat, *others = (
            init_chat_model(model, **{**shared, **sampling, **options})
            for sampling in _samplings(provider, base_url)
        )
    except ImportError:
        extra = _EXTRAS.get(provider)
        package = f"'inventory-assistant[{extra}]'" if extra else f"LangChain's {provider} package"
        raise AssistantError(f"To use {name}, install {package}.") from None
    except Exception as error:
        raise AssistantError(f"Cannot use {name}: {without_key(error, key)}") from None
    return Endpoint(
        chat,
        variable,
        key,
        takes_timeout=client in ("openai", "azure_openai", "anthropic", "google_genai"),
        streams=True,
        signals_end=client in ("openai", "azure_openai", *_EXTRAS),
        reasoning_model=next(iter(others), None),
    )


def without_key(error: Exception, key: str) -> str:
    """Servers quote the request in their errors."""
    text = f"{type(error).__name__}: {error}"
    return " ".join((text.replace(key, "[key]") if key else text).split())[:300]


def _arguments(provider: str, base_url: str | None, timeout: float) -> dict[str, Any]:
    if provider == "ollama":
        # Ollama's default context is 4k on most machines, and it cuts a longer prompt silently.
        return {"base_url": base_url, "num_ctx": 8192, "client_kwargs": {"timeout": timeout}}
    # The graph retries, inside the turn's deadline, so the client must not.
    shared: dict[str, Any] = {"max_retries": 0, "timeout": timeout}
    if address := base_url or _COMPATIBLE.get(provider, ("",))[0]:
        shared["azure_endpoint" if provider == "azure_openai" else "base_url"] = address
    if provider in ("openai", "azure_openai", *_COMPATIBLE):
        shared["stream_usage"] = True
    return shared


def _samplings(provider: str, base_url: str | None) -> list[dict[str, Any]]:
    """The temperature and the output limit to try first, and then those for a reasoning model."""
    if provider == "ollama":
        return [{"temperature": 0, "num_predict": _OUTPUT_TOKENS, "reasoning": False}]
    if provider == "google_genai":
        return [{"max_tokens": _THINKING_TOKENS}]
    reasoning = {"max_completion_tokens": _THINKING_TOKENS}
    at_openai = urlsplit(base_url or "//api.openai.com").hostname == "api.openai.com"
    if provider == "azure_openai" or (provider == "openai" and at_openai):
        return [reasoning]
    if provider != "openai" and provider not in _COMPATIBLE:
        return [{"max_tokens": _OUTPUT_TOKENS}]
    # LangChain would rename `max_tokens` to a field that not all of these servers know.
    body = _COMPATIBLE.get(provider, ("", {}))[1]
    plain = {"temperature": 0, "extra_body": {**body, "max_tokens": _OUTPUT_TOKENS}}
    return [
        {**each, "use_responses_api": False} for each in (plain, {**reasoning, "extra_body": body})
    ]
