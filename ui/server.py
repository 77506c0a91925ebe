"""Serves the page: Gradio, mounted behind the sign-in and beside the downloads."""

import os
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import TYPE_CHECKING

from assistant import bootstrap
from assistant.engine.core.errors import AssistantError
from assistant.engine.storage.logins import Logins
from assistant.settings import Settings
from ui.access import Access
from ui.guard import Guard, is_loopback

if TYPE_CHECKING:
    from fastapi import FastAPI

    from ui.site import Site

_MOST_UPLOAD = "500mb"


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
        from ui.site import Site

        host = stack.enter_context(closing(Host(settings)))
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


def build_app(site: "Site") -> "FastAPI":
    import gradio as gr
    from fastapi import FastAPI

    from ui import downloads, sign_in
    from ui.page import THEME, build_page
    from ui.widgets import STATIC, static

    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard, access=site.access)
    app.include_router(sign_in.routes(site))
    app.include_router(downloads.routes(site))
    gr.mount_gradio_app(
        app,
        build_page(site),
        "/",
        auth_dependency=lambda request: (login := site.access.login(request)) and login.name,
        theme=THEME,
        # Not `css_paths`, which rewrites selectors and so breaks the rules for phones.
        head=f"<style>{static('page.css')}</style><script>{static('session.js')}</script>",
        favicon_path=str(STATIC / "icon.svg"),
        max_file_size=_MOST_UPLOAD,
        footer_links=[],
        run_history=False,
        show_error=False,
        ssr_mode=False,
        enable_monitoring=False,
        mcp_server=False,
    )
    return app


def _listen(address: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        return socket.create_server((address, port), family=family)
    except OSError as error:
        raise AssistantError(
            f"Cannot listen on {address}, port {port}: {error.strerror}. "
            "Choose another with --port or --host."
        ) from error
