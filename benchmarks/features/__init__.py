"""Every feature through every interface, on a small and a large shop, beside the bare library."""
