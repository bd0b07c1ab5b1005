"""Calls between services, and from clients."""
