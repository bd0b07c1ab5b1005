"""Turns sources into batches of new or changed items, and runs jobs."""
