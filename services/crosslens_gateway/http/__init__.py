"""The HTTP API, derived from the public protos."""
