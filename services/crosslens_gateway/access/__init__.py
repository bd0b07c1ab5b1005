"""Who may do what through the public ports, on HTTP and gRPC alike."""
