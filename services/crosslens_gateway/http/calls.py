"""Answers an HTTP call with its gRPC servicer's method."""

from collections.abc import Mapping
from typing import Any

from anyio import CapacityLimiter, to_thread
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from crosslens import limits
from crosslens.errors import CrosslensError, ResourceExhaustedError
from crosslens.telemetry.work import REQUEST_ID, Work, working
from crosslens.v1.keys_pb2 import Key
from crosslens.wiring.rpc.servers import only_crosslens_errors
from crosslens_gateway.access.gate import Gate
from crosslens_gateway.http.guard import foreign_origin, share
from crosslens_gateway.http.requests import build_request
from crosslens_gateway.http.responses import refuse, respond
from crosslens_gateway.http.routes import Binding


class _TooLargeError(ResourceExhaustedError):
    http_status = 413


class Calls:
    """Each call that it takes gets a thread, so that writes which wait hold up no search."""

    def __init__(self, servicers: Mapping[str, Any], gate: Gate) -> None:
        self._servicers, self._gate = servicers, gate
        self._open, self._threads = 0, CapacityLimiter(limits.OPEN_CALLS)

    async def answer(self, verbs: Mapping[str, Binding], request: Request) -> Response:
        binding = verbs["GET" if request.method == "HEAD" else request.method]
        with working(
            "http", f"{binding.method.containing_service.name}/{binding.method.name}", request.headers
        ) as work:
            response = await self._answer(binding, request, work)
        response.headers[REQUEST_ID] = work.request_id
        return response

    async def _answer(self, binding: Binding, request: Request, work: Work) -> Response:
        origin, authorization = foreign_origin(request.headers), request.headers.get("authorization", "")
        key, admit = None, self._gate.admit
        try:
            # Only looking a key up may block, and a change of threads costs as much as sending a thumbnail.
            key = await run_in_threadpool(admit, authorization, origin) if authorization else admit("", origin)
            response = await self._take(binding, key, request)
        except CrosslensError as error:
            work.status, response = error.status, refuse(error)
            if key is None and not isinstance(error, ResourceExhaustedError):  # The gate counts after the origin.
                return response
        except ClientDisconnect:
            work.status, response = "CANCELLED", Response(status_code=400)
        return share(response, origin) if origin else response

    async def _take(self, binding: Binding, key: Key, request: Request) -> Response:
        if self._open >= limits.OPEN_CALLS:
            raise ResourceExhaustedError(f"the server is busy with {limits.OPEN_CALLS} calls; try again", 1)
        self._open += 1
        try:
            body = await _read(request)
            return await to_thread.run_sync(self._call, binding, key, request, body, limiter=self._threads)
        finally:
            self._open -= 1

    def _call(self, binding: Binding, key: Key, request: Request, body: bytearray) -> Response:
        method = getattr(self._servicers[binding.method.containing_service.name], binding.method.name)
        with only_crosslens_errors(binding.method.name):
            message = build_request(binding, request.path_params, request.query_params.multi_items(), bytes(body))
            return respond(method(message, key))


async def _read(request: Request) -> bytearray:
    body = bytearray()
    if int(request.headers.get("content-length", 0)) <= limits.REQUEST_BYTES:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limits.REQUEST_BYTES:
                break
        else:
            return body
    raise _TooLargeError(f"a request may be up to {limits.REQUEST_BYTES // limits.MEGABYTE} MB")
