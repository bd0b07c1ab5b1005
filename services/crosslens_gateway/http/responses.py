"""Messages and errors as HTTP responses."""

from google.api.httpbody_pb2 import HttpBody
from google.protobuf.message import Message
from starlette.responses import JSONResponse, Response

from crosslens.as_json import to_dict, to_json
from crosslens.errors import CrosslensError, ResourceExhaustedError, UnauthenticatedError
from crosslens.wiring.rpc.statuses import to_status


def respond(message: Message) -> Response:
    if isinstance(message, HttpBody):
        headers = {
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "private, max-age=60",
            "Vary": "Authorization, Origin",
            # An <img> on another site sends no Origin, and could otherwise show a local server's pictures.
            "Cross-Origin-Resource-Policy": "same-origin",
        }
        return Response(message.data, media_type=message.content_type, headers=headers)
    return Response(to_json(message), media_type="application/json")


def refuse(error: CrosslensError, http_status: int | None = None) -> Response:
    """An error in the form of Google's AIP-193."""
    code = http_status or error.http_status
    response = JSONResponse({"error": to_dict(to_status(error)) | {"code": code, "status": error.status}}, code)
    if isinstance(error, UnauthenticatedError):
        response.headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, ResourceExhaustedError) and error.retry_seconds:
        response.headers["Retry-After"] = str(error.retry_seconds)
    return response
