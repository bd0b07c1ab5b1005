"""The Starlette application."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send
from swagger_ui_bundle import swagger_ui_path

from crosslens.errors import NotFoundError, UnavailableError
from crosslens_gateway.access.gate import Gate
from crosslens_gateway.http.calls import Calls
from crosslens_gateway.http.guard import BrowserGuard
from crosslens_gateway.http.page import page_routes
from crosslens_gateway.http.responses import refuse
from crosslens_gateway.http.routes import Binding, bindings

_HERE = Path(__file__).parent


def create_app(servicers: Mapping[str, Any], gate: Gate, grpc_port: int, obstacle: Callable[[], str]) -> ASGIApp:
    """`servicers` are the guarded gRPC servicers, by the name of their service."""

    def readiness(_request: Request) -> Response:
        if why := obstacle():
            return refuse(UnavailableError(why))
        return JSONResponse({"ready": True, "grpc_port": grpc_port})

    by_path: dict[str, dict[str, Binding]] = defaultdict(dict)
    for binding in bindings():
        by_path[binding.path][binding.verb] = binding
    calls = Calls(servicers, gate)
    routes: list[BaseRoute] = [
        *(Route(path, partial(calls.answer, verbs), methods=list(verbs)) for path, verbs in by_path.items()),
        Route("/readyz", readiness),
        *page_routes(),
        Route("/docs", lambda _: FileResponse(_HERE / "docs.html")),
        Route("/openapi.json", lambda _: FileResponse(_HERE / "openapi.json")),
        Mount("/docs", StaticFiles(directory=swagger_ui_path)),
    ]
    app = Starlette(routes=routes, exception_handlers={HTTPException: _no_route})
    # Clients turn `items/..` into the collection's path and a slash. A DELETE of that must not reach it.
    app.router.redirect_slashes = False
    return BrowserGuard(_on_raw_paths(app), gate)


async def _no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    missing = NotFoundError(f"there is no method {request.method} {request.url.path}; /docs lists them")
    response = refuse(missing, error.status_code)
    response.headers.update(error.headers or {})
    return response


def _on_raw_paths(app: ASGIApp) -> ASGIApp:
    """Route before percent-decoding, so that an id may hold a slash."""

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        await app({**scope, "path": scope["raw_path"].decode(errors="replace")}, receive, send)

    return route
