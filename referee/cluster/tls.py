"""Who may connect. Each side has a certificate, and trusts exactly those that it has been given.

There is no authority that signs them. So a certificate is revoked by taking it off the hub's list,
and a worker's certificate cannot pass for the hub's.
"""

import secrets
import socket
import ssl
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache

from referee.common.addresses import Address


@dataclass(frozen=True)
class Identity:
    """A self-signed certificate and its private key, both as PEM."""

    certificate: str
    key: str = field(repr=False)


def new_identity() -> Identity:
    """Make an identity. It never expires, so the machines' clocks need not agree."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    key = ec.generate_private_key(ec.SECP256R1())
    # OpenSSL looks a trusted certificate up by its name.
    unique = f"arena99 {secrets.token_hex(16)}"
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, unique)])
    certificate = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(datetime(2000, 1, 1, tzinfo=UTC))
        .not_valid_after(datetime(9999, 12, 31, tzinfo=UTC))
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return Identity(certificate.public_bytes(Encoding.PEM).decode(), private.decode())


def listening_context(own: Identity, trusted: Iterable[str]) -> ssl.SSLContext:
    context = _context(ssl.PROTOCOL_TLS_SERVER, own, "\n".join(trusted))
    # A resumed session would skip the check of a certificate that has been revoked since.
    context.num_tickets = 0
    return context


@lru_cache(4)
def dialling_context(own: Identity, hub_certificate: str) -> ssl.SSLContext:
    return _context(ssl.PROTOCOL_TLS_CLIENT, own, hub_certificate)


def knock(address: Address, context: ssl.SSLContext, timeout: float) -> None:
    """Connect to a hub, wait for its first byte, and hang up.

    It raises `SSLCertVerificationError` if that is not the expected hub, `SSLError` if the hub
    refuses our certificate, and `OSError` if there is no answer.
    """
    with socket.create_connection(address, timeout) as link, context.wrap_socket(link) as secured:
        if not secured.recv(1):
            raise ConnectionResetError("It hung up.")


def _context(protocol: int, own: Identity, trusted: str) -> ssl.SSLContext:
    context = ssl.SSLContext(protocol)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    # The certificate itself is known, which says more than a name in it could.
    context.check_hostname = False
    context.verify_mode = ssl.CERT_REQUIRED
    context.load_verify_locations(cadata=trusted)
    # Python reads a key only from a file. Only this account can read this one.
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(f"{own.certificate}\n{own.key}")
        file.flush()
        context.load_cert_chain(file.name)
    return context
