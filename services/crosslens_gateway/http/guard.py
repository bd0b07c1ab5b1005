"""Keeps other sites' pages from reaching a server on this machine through the user's browser."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from crosslens.errors import PermissionDeniedError
from crosslens.wiring.addresses import is_loopback
from crosslens_gateway.http.responses import refuse


class SameSiteOnly:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        objection = _objection(Headers(scope=scope))
        await (refuse(PermissionDeniedError(objection)) if objection else self._app)(scope, receive, send)


def _objection(headers: Headers) -> str | None:
    host, origin = headers.get("host", "localhost"), headers.get("origin")
    try:
        local = is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        local = False
    if not local:
        return f'this server answers only as localhost, not as "{host}"'
    if origin and origin != f"http://{host}":
        return f'pages from "{origin}" may not call this server'
    return None
