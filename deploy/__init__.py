"""What runs Crosslens as separate services."""
