"""Extracts the features of texts."""
