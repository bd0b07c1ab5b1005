"""Keeps a search to the text of the fields that its key may see. With no fields, it may see all."""

import secrets
from collections.abc import Sequence

from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens_gateway.search.queries.clauses import Described
from crosslens_gateway.search.queries.probes import Probe


def salt_for(settings: CollectionSettings, fields: Sequence[str]) -> bytes:
    """A key that has just been deleted has no field set any more, and gets a salt that matches nothing."""
    if not fields:
        return b""
    return next((each.salt for each in settings.field_sets if [*each.fields] == [*fields]), secrets.token_bytes(16))


def allowed(probes: Sequence[Probe], clauses: Sequence[Described], fields: Sequence[str]) -> Sequence[Probe]:
    """Only terms are stored by field. Every other vector of a text, and a common space, has read the hidden ones."""

    def keeps_to_fields(probe: Probe) -> bool:
        by_terms = probe.stored.vector.idf
        if probe.stored.signal.space or (probe.stored.vector.medium == "text" and not by_terms):
            return False
        of_an_item = probe.role in ("clause", "against") and probe.medium == "text" and not clauses[probe.clause].text
        return not of_an_item or (by_terms and "title" in fields)

    return list(filter(keeps_to_fields, probes)) if fields else probes
