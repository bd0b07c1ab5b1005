"""Searches, and sets and measures how they rank."""
