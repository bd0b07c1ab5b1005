"""What the Crosslens services have in common, and the Python client."""
