import ssl
import uuid

import httpx
import pytest
import trustme

from crosslens.client import Client
from tests.product import Home, Server


class Keyed:
    """A server on loopback that asks for keys and speaks TLS."""

    def __init__(self, server, ca_file, secret):
        self.server, self.ca_file, self.secret = server, ca_file, secret
        self.admin = self.client(secret)

    def client(self, secret):
        return Client(self.server.grpc, key=secret, ca_file=self.ca_file)

    def key(self, **limits):
        secret = self.admin.create_key(uuid.uuid4().hex, **limits).secret
        for job in self.admin.list_jobs() if "fields" in limits else ():
            self.admin.wait(job)
        return secret

    def http(self, verb, path, secret=None, headers=(), **more):
        headers = dict(headers) | ({"Authorization": f"Bearer {secret}"} if secret else {})
        trust = ssl.create_default_context(cafile=self.ca_file)
        return httpx.request(verb, self.server.url + path, headers=headers, verify=trust, trust_env=False, **more)


@pytest.fixture(scope="package")
def keyed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keyed")
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(folder / "cert.pem")
    issued.private_key_pem.write_to_path(folder / "key.pem")
    (folder / "root").mkdir()
    home = Home(folder / "home")
    secret = home.run("keys", "create", "owner", "--role", "admin").stdout.strip()
    tls = ("--tls-cert", folder / "cert.pem", "--tls-key", folder / "key.pem")
    with Server(home, "--require-keys", "--root", folder / "root", *tls) as server:
        yield Keyed(server, folder / "ca.pem", secret)
