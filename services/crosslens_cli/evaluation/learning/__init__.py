"""Learns the signals' weights from judged queries."""
