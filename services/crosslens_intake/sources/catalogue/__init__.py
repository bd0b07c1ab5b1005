"""Catalogues: files that describe one item in each row."""
