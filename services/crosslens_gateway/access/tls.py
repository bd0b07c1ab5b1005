"""The certificate that both public ports show."""

import ssl
from dataclasses import dataclass
from pathlib import Path

import grpc

from crosslens.errors import InvalidArgumentError


@dataclass(frozen=True)
class Tls:
    certificate: Path
    key: Path

    def __post_init__(self) -> None:
        """Neither server says what is wrong with a pair that it cannot use."""
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.certificate, self.key, password="")
        except OSError as error:
            raise InvalidArgumentError(
                "--tls-cert",
                f"{self.certificate} and {self.key} are not a PEM certificate and its unencrypted key: {error}",
            ) from None

    def for_grpc(self) -> grpc.ServerCredentials:
        return grpc.ssl_server_credentials([(self.key.read_bytes(), self.certificate.read_bytes())])
