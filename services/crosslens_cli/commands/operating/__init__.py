"""Runs Crosslens, guards it, and keeps it in order."""
