"""The public gRPC and HTTP APIs, and score fusion."""
