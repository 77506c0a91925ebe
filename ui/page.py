"""The page's layout. Each tab lays out its own parts and handles its own events."""

from collections.abc import Iterator

import gradio as gr
from fastapi import FastAPI

from ui import downloads, names, sign_in
from ui.approvals import ApprovalsTab
from ui.briefs import Briefs
from ui.chat import Chat
from ui.data import Data
from ui.demos import Demos, playable
from ui.guard import Guard
from ui.memory import Memory
from ui.site import Site
from ui.widgets import QUIET, STATIC, Updates, panel, static

# One font that comes with Gradio, then the system's own for Chinese: nothing is fetched.
THEME = gr.themes.Base(
    primary_hue="teal",
    neutral_hue="slate",
    font=[
        gr.themes.LocalFont("IBM Plex Sans"),
        "PingFang SC",
        "Microsoft YaHei",
        "Noto Sans CJK SC",
        "sans-serif",
    ],
    font_mono=["ui-monospace", "Consolas", "monospace"],
)
_MOST_AT_ONCE = 32
_MOST_UPLOAD = "500mb"
# How often to look for uploads that nobody confirmed, and the age at which they go.
_UPLOAD_SECONDS = (3600, 24 * 3600)


def build_app(site: Site) -> FastAPI:
    """Gradio, mounted behind the sign-in and beside the downloads."""
    app, briefs = FastAPI(openapi_url=None), Briefs()
    styles = static("page.css") + static("data.css")
    scripts = static("session.js") + static("box.js")
    app.add_middleware(Guard, access=site.access)
    app.include_router(sign_in.routes(site))
    app.include_router(downloads.routes(site, briefs))
    app.include_router(names.routes(site))
    gr.mount_gradio_app(
        app,
        build_page(site, briefs),
        "/",
        auth_dependency=lambda request: (login := site.access.login(request)) and login.name,
        theme=THEME,
        # Not `css_paths`, which rewrites selectors and so breaks the rules for phones.
        head=f"<style>{styles}</style><script>{scripts}</script>",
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


def build_page(site: Site, briefs: Briefs) -> gr.Blocks:
    title = site.domain.templates["page.title"]["en"]
    page = gr.Blocks(
        title=title, analytics_enabled=False, fill_width=True, delete_cache=_UPLOAD_SECONDS
    )
    with page:
        sidebar = panel("sidebar")
        header = panel("header")
        tab: dict[str, gr.Tab] = {}
        with gr.Tabs(elem_id="tabs"):
            with gr.Tab("", id="chat", elem_id="chat") as tab["chat"]:
                chat = Chat(site, sidebar, briefs)
            writes = site.host.runner().services.writes
            with gr.Tab("", id="approvals", visible=writes) as tab["approvals"]:
                approvals = ApprovalsTab(site, tab["approvals"])
            with gr.Tab("", id="data", elem_id="data", render_children=True) as tab["data"]:
                data = Data(site)
            with gr.Tab("", id="memory") as tab["memory"]:
                memory = Memory(site)
            with gr.Tab("", id="demos", visible=bool(playable(site.domain))) as tab["demos"]:
                demos = Demos(site)

        def load(request: gr.Request) -> Iterator[Updates]:
            visit = site.visit(request)
            yield {
                header: visit.render("header"),
                chat.box: gr.update(
                    placeholder=visit.say("chat.hint"), label=visit.say("chat.hint")
                ),
                **{each: gr.update(label=visit.say(f"tab.{name}")) for name, each in tab.items()},
                tab["approvals"]: approvals.label(request),
                **data.labels(visit),
            }
            yield from chat.show(visit, request.query_params.get("thread", ""))

        def refresh(thread: str, request: gr.Request) -> Iterator[Updates]:
            """The first import puts the demo away, with its label and its conversations."""
            visit = site.visit(request)
            yield {header: visit.render("header")}
            yield from chat.show(visit, thread)

        page.load(load, None, [header, *tab.values(), *chat.outputs, *data.outputs], **QUIET)
        gr.on(
            [chat.log.change, tab["chat"].select],
            chat.show_brief,
            chat.thread,
            chat.brief,
            trigger_mode="multiple",
            **QUIET,
        )
        data.loaded.then(refresh, chat.thread, [header, *chat.outputs], **QUIET)
        chat.log.change(approvals.label, None, tab["approvals"], **QUIET)
        tab["data"].select(data.show, None, data.outputs, **QUIET)
        tab["memory"].select(memory.show, None, memory.list, **QUIET)
        tab["demos"].select(demos.show, None, demos.list, **QUIET)
    page.queue(default_concurrency_limit=_MOST_AT_ONCE)
    return page
