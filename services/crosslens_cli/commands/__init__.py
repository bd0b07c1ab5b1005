"""One file per command. Each is a client of the public API."""
