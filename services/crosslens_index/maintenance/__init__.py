"""Checking a home, backing a collection up, and restoring it."""
