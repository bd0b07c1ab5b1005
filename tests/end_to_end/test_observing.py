import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.product import Home, Server

TRACE = "0af7651916cd43dd8448eb211c80319c"


@pytest.fixture
def collector():
    spans = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["Content-Length"])))
            spans.extend(span for each in sent.resource_spans for scope in each.scope_spans for span in scope.spans)
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listening:
        threading.Thread(target=listening.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{listening.server_port}", spans
        listening.shutdown()


def test_a_search_is_one_trace_and_one_request_id_through_every_service(tmp_path, collector):
    endpoint, spans = collector
    variables = {"OTEL_EXPORTER_OTLP_ENDPOINT": endpoint, "CROSSLENS_LOG": "debug", "CROSSLENS_LOG_FORMAT": "json"}
    with Server(Home(tmp_path / "home", no_proxy="127.0.0.1", **variables)) as server:
        url, headers = f"{server.url}/v1/collections/shop", {"traceparent": f"00-{TRACE}-b7ad6b7169203331-01"}
        httpx.put(f"{url}/items/a", json={"fields": {"title": "Mug"}}, trust_env=False, timeout=60)
        answer = httpx.post(f"{url}/search", json={"text": "private mug"}, headers=headers, trust_env=False)
    ours = [span for span in spans if span.trace_id.hex() == TRACE]
    steps = {"SearchService/Search", "TextService/ExtractText", "RankingService/Rank", "PointService/Nearest"}
    assert steps <= {span.name for span in ours}
    assert sum(span.parent_span_id not in {other.span_id for other in ours} for span in ours) == 1
    assert {"text.extract", "index.apply"} <= {span.name for span in spans}
    lines = [json.loads(line) for line in server.log.splitlines() if line.startswith("{")]
    assert steps <= {line["method"] for line in lines if line.get("request_id") == answer.headers["x-request-id"]}
    assert "private" not in server.log + str(spans)


def test_doctor_names_what_is_wrong(home, tmp_path):
    assert {"install", "model", "ledger", "vectors", "blobs", "disk"} == {
        each["subject"] for each in home.json("doctor")["findings"]
    }
    (home.folder / "ledger.sqlite").write_bytes(b"not a database" * 100)
    assert "WRONG" in (said := home.run("doctor", exits=1).stdout) and "restore a backup" in said
    assert "CROSSLENS_SEARCHES" in Home(tmp_path, CROSSLENS_SEARCHES="many").run("doctor", exits=1).stdout


def test_service_without_its_cluster_says_what_to_set(home):
    assert "CROSSLENS_BROKER_URL" in home.run("service", "image", exits=2).stderr
