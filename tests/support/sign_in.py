"""A real mail server and a real OpenID provider, on loopback."""

import email
import email.policy
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
from aiosmtpd.controller import Controller

from scripts.scratch_postgres import free_port
from tests.support.command import wait_until

SENDER = "The arena <arena@example.org>"
PROVIDER_PROGRAM = Path(sys.prefix, "openid/bin/oidc-provider-mock")


class MailServer:
    def __init__(self, **options):
        self.mails = []
        # By address, the reply with which it is refused.
        self.refusals = {}
        self._controller = Controller(self, hostname="127.0.0.1", port=free_port(), **options)
        self.address = f"127.0.0.1:{self._controller.port}"
        self.env = {"ARENA_SMTP_URL": f"smtp://{self.address}", "ARENA_MAIL_FROM": SENDER}

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        mail.recipients = envelope.rcpt_tos
        self.mails.append(mail)
        return "250 OK"

    def take(self, address):
        """Wait for the next mail to an address."""
        mail, *_ = wait_until(lambda: [m for m in self.mails if m.recipients == [address]], 20)
        self.mails.remove(mail)
        return mail

    def link_for(self, address):
        return re.search(r"http\S+", self.take(address).get_content())[0]


class Provider:
    def __init__(self):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.env = {
            "ARENA_OIDC_ISSUER": self.url,
            "ARENA_OIDC_CLIENT_ID": "arena",
            "ARENA_OIDC_CLIENT_SECRET": "hush",
        }
        self._client = httpx.Client(base_url=self.url, trust_env=False)
        self._process = subprocess.Popen(
            [PROVIDER_PROGRAM, "--port", str(port), "--require-nonce", "true"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def __enter__(self):
        def answers():
            with suppress(httpx.TransportError):
                return self._client.get("/jwks")

        wait_until(answers)
        return self

    def __exit__(self, *_):
        self._client.close()
        self._process.kill()
        self._process.wait()

    def set_claims(self, account, **claims):
        """They also replace those that the provider puts in a token itself, such as `aud`."""
        self._client.put(f"/users/{account}", json=claims).raise_for_status()

    def answer(self, address, **form):
        """Fill in its page at this address, and give the address that it sends the browser to."""
        return httpx.URL(self._client.post(address, data=form).headers["location"])
