"""Readers that turn a source into a stream of findings."""
