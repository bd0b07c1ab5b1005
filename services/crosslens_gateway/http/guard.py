"""Keeps other sites' pages from reaching the server through a browser, unless a key is for them."""

from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from crosslens.errors import CrosslensError, PermissionDeniedError
from crosslens.wiring.rpc.addresses import is_loopback
from crosslens_gateway.access.gate import Gate
from crosslens_gateway.http.responses import refuse

_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST",
    "Access-Control-Allow-Headers": "Authorization, Content-Type",
    "Access-Control-Max-Age": "600",
}


class BrowserGuard:
    """Checks the Host, and answers CORS preflights. The gate checks the origin of each call against its key."""

    def __init__(self, app: ASGIApp, gate: Gate) -> None:
        self._app, self._gate = app, gate

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, app = Headers(scope=scope), self._app
        try:
            # A page that points its own name at this machine has no key, so with keys any name will do.
            if not self._gate.keys_required:
                _check_host(headers.get("host", "localhost"))
            if scope["method"] == "OPTIONS" and (origin := foreign_origin(headers)):
                app = await run_in_threadpool(self._preflight, origin)
        except CrosslensError as error:
            app = refuse(error)
        await app(scope, receive, send)

    def _preflight(self, origin: str) -> Response:
        if not self._gate.expects(origin):
            raise PermissionDeniedError(f'pages from "{origin}" may not call this server: no key names that origin')
        return share(Response(status_code=204, headers=_PREFLIGHT), origin)


def foreign_origin(headers: Headers) -> str:
    """The origin of the calling page, unless that is one of this server's own. A proxy may have ended its TLS."""
    origin, host = headers.get("origin", ""), headers.get("host", "localhost")
    return "" if origin in (f"http://{host}", f"https://{host}") else origin


def share(response: Response, origin: str) -> Response:
    """Let a page from that origin read the response."""
    response.headers["Access-Control-Allow-Origin"] = origin
    response.headers["Access-Control-Expose-Headers"] = "Retry-After"
    response.headers.add_vary_header("Origin")
    return response


def _check_host(host: str) -> None:
    try:
        local = is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        local = False
    if not local:
        raise PermissionDeniedError(
            f'this server answers only as localhost, not as "{host}"; behind a proxy, run it with --require-keys'
        )
