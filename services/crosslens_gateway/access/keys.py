"""The public key methods."""

from google.protobuf.empty_pb2 import Empty
from grpc import ServicerContext

from crosslens import paging
from crosslens.v1.keys_pb2 import CreateKeyRequest, DeleteKeyRequest, Key, ListKeysRequest, ListKeysResponse
from crosslens.v1.keys_pb2_grpc import KeyServiceServicer
from crosslens_gateway.access.key_checks import checked_key
from crosslens_gateway.access.keyring import Keyring


class KeyServicer(KeyServiceServicer):
    def __init__(self, keyring: Keyring) -> None:
        self._keyring = keyring

    def CreateKey(self, request: CreateKeyRequest, context: ServicerContext) -> Key:
        key = checked_key(request.key_id, request.key)
        key.create_time.GetCurrentTime()
        key.secret = self._keyring.add(key)
        return key

    def ListKeys(self, request: ListKeysRequest, context: ServicerContext) -> ListKeysResponse:
        size, after = paging.page_size(request.page_size), paging.from_token(request.page_token, "")
        rest = sorted((key for key in self._keyring.all() if key.name > after), key=lambda key: key.name)
        keys, token = paging.split(rest, size, lambda key: key.name)
        return ListKeysResponse(keys=keys, next_page_token=token)

    def DeleteKey(self, request: DeleteKeyRequest, context: ServicerContext) -> Empty:
        self._keyring.remove(request.name)
        return Empty()
