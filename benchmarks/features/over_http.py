"""The Python client over HTTP, so that one call of a feature serves both APIs."""

import json
import time
from collections.abc import Callable
from http.client import HTTPConnection
from typing import Any
from unittest.mock import patch
from urllib.parse import urlencode

from google.api.httpbody_pb2 import HttpBody
from google.protobuf import json_format, message_factory

from crosslens.client import Client
from crosslens_gateway.http.routes import Binding, bindings


class HttpChannel:
    """Stands where a gRPC channel does."""

    def __init__(self, url: str) -> None:
        self._connection = HTTPConnection(url.removeprefix("http://"))
        self._bindings = {f"/{b.method.containing_service.full_name}/{b.method.name}": b for b in bindings()}
        self.converting = 0.0
        """The seconds spent on making messages of the answers, which a caller over HTTP does not do."""

    def client(self) -> Client:
        with patch("crosslens.client.connection.connect", return_value=self):
            return Client()

    def unary_unary(self, method: str, **_options: object) -> Callable[[Any], Any]:
        return lambda request: self._call(self._bindings[method], request)

    def stream_stream(self, method: str, **_options: object) -> None:
        """HTTP has no streams."""

    def close(self) -> None:
        """The next call opens it again."""
        self._connection.close()

    def _call(self, binding: Binding, request: Any) -> Any:
        values = json_format.MessageToDict(request, preserving_proto_field_name=True)
        path = binding.path.replace(binding.name, values.pop(binding.field)) if binding.field else binding.path
        body, values = (values, {}) if binding.body == "*" else (values.pop(binding.body, None), values)
        query = urlencode({name: "true" if value is True else value for name, value in values.items()}, doseq=True)
        self._connection.request(binding.verb, f"{path}?{query}", None if body is None else json.dumps(body).encode())
        response = self._connection.getresponse()
        data, answer = response.read(), message_factory.GetMessageClass(binding.method.output_type)()
        assert response.status == 200, data
        if isinstance(answer, HttpBody):
            return HttpBody(data=data)
        parsed, begun = json.loads(data), time.perf_counter()
        json_format.ParseDict(parsed, answer)
        self.converting += time.perf_counter() - begun
        return answer
