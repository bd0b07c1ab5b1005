"""The Python client of the public gRPC API. Its methods raise the errors in `crosslens.errors`."""

from crosslens.client.collection import CollectionClient, new_item
from crosslens.client.connection import Client
from crosslens.fields import from_struct

__all__ = ["Client", "CollectionClient", "from_struct", "new_item"]
