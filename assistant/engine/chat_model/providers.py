"""Connects to a chat model through LangChain, with what each provider needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from langchain_core.language_models import BaseChatModel

from assistant.engine.core.errors import AssistantError

# Room for a plan or a short answer, and for some reasoning before it.
MOST_OUTPUT_TOKENS = 2000

_NEED_KEYS = ("openai", "deepseek", "dashscope", "anthropic")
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
    variable = f"{provider.upper()}_API_KEY"
    key = str(options.get("api_key") or environ.get(variable, "")).strip()
    if provider in _NEED_KEYS and not (key or base_url):
        raise AssistantError(
            f"Set {variable} to use {name}. A local ASSISTANT_BASE_URL needs none."
        )
    if not (key.isascii() and key.isprintable()):
        raise AssistantError(f"{variable} holds characters that a key cannot have.")

    arguments = _arguments(provider, base_url, timeout)
    if provider in _NEED_KEYS:
        arguments["api_key"] = key or "none"
    client = "openai" if provider in _COMPATIBLE else provider
    try:
        chat = init_chat_model(model, model_provider=client, **{**arguments, **options})
    except ImportError:
        extra = provider in ("ollama", "anthropic")
        package = (
            f"'inventory-assistant[{provider}]'" if extra else f"LangChain's {provider} package"
        )
        raise AssistantError(f"To use {name}, install {package}.") from None
    except Exception as error:
        raise AssistantError(f"Cannot use {name}: {without_key(error, key)}") from None
    return Endpoint(
        chat, variable, key, takes_timeout=client in ("openai", "anthropic"), streams=True
    )


def without_key(error: Exception, key: str) -> str:
    """Servers quote the request in their errors."""
    text = f"{type(error).__name__}: {error}"
    return " ".join((text.replace(key, "[key]") if key else text).split())[:300]


def _arguments(provider: str, base_url: str | None, timeout: float) -> dict[str, Any]:
    if provider == "ollama":
        return {
            "base_url": base_url,
            "temperature": 0,
            # Ollama's default is 4k on most machines, and it cuts a longer prompt without a word.
            "num_ctx": 8192,
            "num_predict": MOST_OUTPUT_TOKENS,
            "client_kwargs": {"timeout": timeout},
        }
    # The graph retries, inside the turn's deadline, so the client must not.
    shared: dict[str, Any] = {"max_retries": 0, "timeout": timeout}
    if provider != "openai" and provider not in _COMPATIBLE:
        shared |= {"base_url": base_url} if base_url else {}
        return {**shared, "max_tokens": MOST_OUTPUT_TOKENS}
    address, body = _COMPATIBLE.get(provider, (None, {}))
    shared |= {"base_url": base_url or address, "stream_usage": True, "require_finish_signal": True}
    if urlsplit(shared["base_url"] or "//api.openai.com").hostname == "api.openai.com":
        # No temperature, which OpenAI's reasoning models refuse.
        return {**shared, "max_tokens": MOST_OUTPUT_TOKENS}
    # LangChain would rename `max_tokens` to a field that not all of these servers know.
    body = {**body, "max_tokens": MOST_OUTPUT_TOKENS}
    return {**shared, "temperature": 0, "use_responses_api": False, "extra_body": body}
