"""Measures ranking on judged queries, and learns weights from them, through the public API."""
