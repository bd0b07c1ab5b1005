"""Reads a job's sources, and tells the ledger what is new, what has moved and what has gone."""
