"""The public gRPC servicers. The HTTP API calls the same ones."""
