"""Decodes pictures and extracts their features."""
