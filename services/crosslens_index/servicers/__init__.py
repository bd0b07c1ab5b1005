"""The index's gRPC servicers."""
