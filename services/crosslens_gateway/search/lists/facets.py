"""The total and the facets of a search's confident hits."""

from dataclasses import replace

from crosslens import filters
from crosslens.filters.tree import paths_in
from crosslens.internal.v1.points_pb2 import Selection
from crosslens.v1.search_pb2 import SearchResponse
from crosslens.wiring.rpc.peers import Peers
from crosslens_gateway.search.lists.orders import confident, summary_request
from crosslens_gateway.search.queries.query import Query


def add_summary(peers: Peers, query: Query, response: SearchResponse) -> None:
    """A facet whose field the filter names takes a search of its own, so that it still offers the other values."""
    wanted = list(dict.fromkeys(query.request.facets))
    filtered = {".".join(path) for path in paths_in(filters.parse(query.selection.filter))}
    hits, whole = confident(peers, query)
    request = summary_request(query, hits)
    request.facets.extend(field for field in wanted if field not in filtered)
    summary = peers.points.Summarise(request)
    facets = {facet.field: facet for facet in summary.facets}
    for field in filtered.intersection(wanted):
        wider = Selection(filter=query.selection.filter, base_filter=query.selection.base_filter, ignored_field=field)
        unfiltered = replace(query, selection=wider)
        request = summary_request(unfiltered, confident(peers, unfiltered).ranked)
        request.facets.append(field)
        [facets[field]] = peers.points.Summarise(request).facets
    response.total, response.total_is_least = summary.total, not whole
    response.facets.extend(facets[field] for field in wanted)
