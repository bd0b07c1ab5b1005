"""qdrant-client's local mode behind the few HTTP routes that Crosslens uses, so that processes can share it."""

import json
import threading
import warnings
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python
from qdrant_client import QdrantClient, models


def answer(local, verb, name, route, body):
    match verb, *route:
        case "GET", "exists":
            return {"exists": local.collection_exists(name)}
        case ("GET",):
            return local.get_collection(name)
        case ("PUT",):
            return local.create_collection(name, vectors_config={})
        case ("DELETE",):
            return local.delete_collection(name)
        case ("PATCH",):
            return True
        case "PUT", "vectors", vector:
            return local.create_vector_name(name, vector, TypeAdapter(models.VectorNameConfig).validate_python(body))
        case "DELETE", "vectors", vector:
            return local.delete_vector_name(name, vector)
        case "PUT", "index":
            return {"status": "completed"}
        case "PUT", "points":
            return local.upsert(name, models.PointsList(**body).points)
        case "POST", "points":
            return local.retrieve(name, body["ids"], body["with_payload"], body["with_vector"])
    only = models.Filter(**body["filter"]) if body.get("filter") else None
    match route[-1]:
        case "delete":
            return local.delete(name, only)
        case "payload":
            return local.set_payload(name, body["payload"], only)
        case "facet":
            return local.facet(name, body["key"], only, body["limit"])
        case "count":
            return local.count(name, only)
        case "query":
            return local.query_batch_points(name, [models.QueryRequest(**body)])[0]
    shown = {"with_payload": body["with_payload"], "with_vectors": body["with_vector"]}
    points, offset = local.scroll(name, only, body["limit"], offset=body.get("offset"), **shown)
    return {"points": points, "next_page_offset": offset}


@contextmanager
def local_qdrant():
    """Gives its URL."""
    local, turn = QdrantClient(":memory:"), threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            _, _, name, *route = map(unquote, urlsplit(self.path).path.split("/"))
            try:
                with turn, warnings.catch_warnings(action="ignore"):
                    status, reply = 200, {"result": to_jsonable_python(answer(local, self.command, name, route, body))}
            except (ValueError, KeyError) as error:
                status, reply = 400, {"status": {"error": str(error)}}
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        do_GET = do_PUT = do_POST = do_PATCH = do_DELETE = respond  # noqa: N815

        def log_message(self, *_arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
