"""The Python client of the public gRPC API. Its methods raise the errors in `crosslens.errors`."""

from crosslens.client.collection import CollectionClient, new_item
from crosslens.client.connection import Client

__all__ = ["Client", "CollectionClient", "new_item"]
