"""The checks and headers that every request gets, before Gradio or any route sees it."""

import ipaddress
import re
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ui.access import Access

_HEADERS = {
    # Templates escape all data. Should that ever fail, markup still loads and sends nothing.
    # Gradio itself needs inline scripts and eval.
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; font-src 'self' data:; "
        "style-src 'self' 'unsafe-inline'; script-src 'self' 'unsafe-inline' 'unsafe-eval'; "
        "script-src-attr 'none'; object-src 'none'; base-uri 'self'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
_PUBLIC = re.compile(r"/(sign-in|favicon\.ico|theme\.css|(assets|static|svelte)/.*)")
# Gradio has many more routes. One of them hands any upload to anyone who is signed in.
_SIGNED_IN = re.compile(
    r"/(|config|sign-out|download|form|names|gradio_api/(info|app_id|queue/(join|data)|heartbeat/\w+))"
)
_MANAGERS = re.compile(r"/gradio_api/upload(_progress)?")


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if not _PUBLIC.fullmatch(scope["path"]):
                    headers["Cache-Control"] = "no-store"
            await send(message)

        refusal = await run_in_threadpool(self._refusal, HTTPConnection(scope))
        return await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection) -> Response | None:
        path = request.scope["path"]
        if _is_from_another_site(request):
            return PlainTextResponse("Requests from other sites are refused.", 403)
        if _PUBLIC.fullmatch(path):
            return None
        # With no logins, a site whose own name leads to 127.0.0.1 would be let in as the owner.
        if self._access.is_open() and not is_loopback(request.url.hostname or ""):
            return PlainTextResponse("Without logins, open this page as localhost.", 403)
        login = self._access.login(request)
        if login is None:
            if path in ("/", "/download", "/form", "/sign-out"):
                return RedirectResponse("/sign-in", 303)
            return PlainTextResponse("Sign in first.", 401)
        if _MANAGERS.fullmatch(path):
            return None if login.manages else PlainTextResponse("Only managers load data.", 403)
        return None if _SIGNED_IN.fullmatch(path) else PlainTextResponse("Not found.", 404)


def is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return address == "localhost"


def _is_from_another_site(request: HTTPConnection) -> bool:
    """Browsers name the origin of whatever a script or a form sends. A link has none."""
    origin = request.headers.get("origin")
    return origin is not None and urlsplit(origin).netloc != request.headers.get("host")
