"""Decides from a call's headers alone who is calling, so that a stranger's request is never read."""

from crosslens.errors import PermissionDeniedError, UnauthenticatedError
from crosslens.v1.keys_pb2 import Key
from crosslens_gateway.access.keyring import Keyring
from crosslens_gateway.access.rates import Rates

_KEYLESS = Key(role=Key.ROLE_ADMIN)


class Gate:
    def __init__(self, keyring: Keyring, *, keys_required: bool) -> None:
        self.keys_required = keys_required
        self._keyring, self._rates = keyring, Rates()

    def admit(self, authorization: str, origin: str = "") -> Key:
        """The caller's key. `origin` is that of a calling page from another site."""
        key = self._identify(authorization)
        if origin and origin not in key.origins:
            how = "with this key" if key.name else "without a key that names their origin"
            raise PermissionDeniedError(f'pages from "{origin}" may not call this server {how}')
        self._rates.spend(key)
        return key

    def expects(self, origin: str) -> bool:
        """Whether any key is for this origin. A browser asks that before it sends the key."""
        return any(origin in key.origins for key in self._keyring.all())

    def _identify(self, authorization: str) -> Key:
        if not (authorization or self.keys_required):
            return _KEYLESS
        scheme, _, secret = authorization.partition(" ")
        if scheme.lower() != "bearer":
            raise UnauthenticatedError(
                'this call needs an API key: send "Authorization: Bearer KEY", or give the crosslens command --key'
            )
        key = self._keyring.find(secret.strip())
        if key is None:
            raise UnauthenticatedError("this API key is wrong or has been deleted")
        return key
