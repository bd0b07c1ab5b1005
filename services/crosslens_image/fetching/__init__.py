"""Fetches pictures from URLs."""
