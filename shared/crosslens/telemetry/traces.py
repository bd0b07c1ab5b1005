"""OpenTelemetry spans for calls and tasks. The standard `OTEL_` variables say where they go, and how many."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from opentelemetry import propagate, trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import SERVICE_NAME, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from crosslens.telemetry.work import Work, header_writers, observers


def start_tracing(service: str) -> None:
    provider = TracerProvider(resource=Resource.create({SERVICE_NAME: os.environ.get("OTEL_SERVICE_NAME") or service}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    observers.append(partial(_span, provider.get_tracer("crosslens")))
    header_writers.append(propagate.inject)


@contextmanager
def _span(tracer: trace.Tracer, work: Work, headers: Mapping[str, Any]) -> Iterator[None]:
    """A span has no error's message, since that may quote a query."""
    kind = trace.SpanKind.CONSUMER if work.kind in ("task", "bulk") else trace.SpanKind.SERVER
    if work.kind == "inner" and "traceparent" not in headers:  # Each sweep and renewal would be a trace of its own.
        yield
        return
    with tracer.start_as_current_span(
        work.name, propagate.extract(headers), kind, record_exception=False, set_status_on_exception=False
    ) as span:
        try:
            yield
        finally:
            span.set_attributes({"crosslens.request_id": work.request_id, "crosslens.status": work.status})
            if work.status != "OK":
                span.set_status(trace.StatusCode.ERROR, work.status)
