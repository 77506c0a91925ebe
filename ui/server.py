"""Serves the page on an address, until it is stopped."""

import os
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress

from assistant import bootstrap
from assistant.engine.core.errors import AssistantError
from assistant.engine.storage.logins import Logins
from assistant.settings import Settings
from ui.access import Access
from ui.guard import is_loopback


def serve(settings: Settings, address: str, port: int, announce: Callable[[str], None]) -> None:
    with ExitStack() as stack:
        domain = bootstrap.load_domain(settings)
        own = bootstrap.open_own_storage(settings, domain)
        logins = Logins(stack.enter_context(closing(own)).state)
        loopback = is_loopback(address)
        if not loopback and not logins.all():
            raise AssistantError(
                f"Serving on {address} lets other machines in, so it needs logins. "
                "Add one with `assistant users add NAME --role manager`."
            )
        listener = stack.enter_context(_listen(address, port))
        os.environ.update(gradio_environment(stack.enter_context(tempfile.TemporaryDirectory())))

        # These take seconds to import, so a mistake above is reported first.
        import uvicorn

        from assistant.hosting import Host
        from ui.page import build_app
        from ui.site import Site, for_page

        host = stack.enter_context(closing(Host(settings, domain=for_page(domain))))
        app = build_app(Site(host, domain, own, Access(logins, loopback)))
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)
        shown = f"[{address}]" if ":" in address else address
        announce(f"http://{shown}:{listener.getsockname()[1]}")
        # Uvicorn raises its signal again once it has stopped, which would skip the cleaning up.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def gradio_environment(uploads: str) -> dict[str, str]:
    """The settings that Gradio takes only from variables."""
    return {
        # Its own folder for uploads is shared by all users of the machine, and never emptied.
        "GRADIO_TEMP_DIR": uploads,
        "GRADIO_ANALYTICS_ENABLED": "False",
        # It would still work out statistics, with pandas, after every event.
        "GRADIO_ANALYTICS_CACHE_FREQUENCY": str(sys.maxsize),
    }


def _listen(address: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        return socket.create_server((address, port), family=family)
    except OSError as error:
        raise AssistantError(
            f"Cannot listen on {address}, port {port}: {error.strerror}. "
            "Choose another with --port or --host."
        ) from error
