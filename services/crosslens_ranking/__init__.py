"""Gathers candidates and scores each under every signal."""
