"""One file per command, and their group. Each is a client of the public API."""
