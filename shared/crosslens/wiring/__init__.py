"""How services reach each other: gRPC, queues and blobs."""
