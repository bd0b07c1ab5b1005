"""Schemathesis's hooks. They keep its requests from naming anything outside the server."""

import schemathesis

OUTSIDE = {"url", "path", "source", "sources", "location", "moved_from", "model", "clip", "recording"}
"""The last two would have the server load its model of speech."""


def confined(value):
    if isinstance(value, dict):
        return {name: confined(inner) for name, inner in value.items() if name not in OUTSIDE}
    return [confined(inner) for inner in value] if isinstance(value, list) else value


@schemathesis.hook
def before_call(_context, case, **_options):
    """This sees the requests of every phase, even those that were made to break the document."""
    case.body, case.query = confined(case.body), confined(case.query)
