"""Reads a shop as one of a job's sources."""

from collections.abc import Iterator

from crosslens.fetching.downloads import new_client
from crosslens.internal.v1.ledger_pb2 import Reading
from crosslens.v1.collections_pb2 import Source
from crosslens.wiring.service import Context
from crosslens_intake.sources.findings import Finding
from crosslens_intake.sources.folder.exclusions import Exclusions
from crosslens_intake.sources.site.addresses import Site
from crosslens_intake.sources.site.crawl import Crawl
from crosslens_intake.sources.site.memory import Memory
from crosslens_intake.sources.site.requests import Pulse, Requester

DEFAULT_RATE = 2
"""Pages a second."""


def read_site(context: Context, reading: Reading, start: str, pulse: Pulse) -> Iterator[Finding]:
    site, request = Site(start), reading.order.request
    memory = Memory(context.blobs, reading.collection_id, start)
    rate = memory.rate(request.crawl_rate, forget=request.forget) or DEFAULT_RATE
    patterns = [pattern for source in reading.sources if source.location == start for pattern in source.exclude]
    excludes = Exclusions([Source(location=site.origin, exclude=patterns)]).covers
    with new_client(context.settings.networks if reading.order.confined else None) as client:
        yield from Crawl(start, Requester(client, site, rate, pulse), memory, excludes, pulse).run()
