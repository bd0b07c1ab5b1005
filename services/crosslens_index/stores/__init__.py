"""Where vectors live: Qdrant Edge in this process, or a Qdrant server."""
