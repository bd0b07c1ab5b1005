"""Fills collections, and looks after what is in them."""
