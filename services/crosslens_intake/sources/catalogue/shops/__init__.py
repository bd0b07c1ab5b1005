"""Exports of shop platforms, which spread one product over several rows."""
