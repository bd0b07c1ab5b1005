"""The commands, by what they are for, and their group. Each is a client of the public API."""
