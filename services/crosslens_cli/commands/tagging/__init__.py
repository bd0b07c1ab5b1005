"""Teaches Crosslens to give items values of a field."""
