"""From a request to probes."""
