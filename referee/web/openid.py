"""Asking the university who someone is, by OpenID Connect."""

import hmac
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import BaseApp, FrameworkIntegration, OAuth2Mixin, OpenIDMixin
from authlib.integrations.requests_client import OAuth2Session
from authlib.oauth2.claims import ClaimsOption

from referee.common.addresses import is_exposed
from referee.common.errors import ArenaError, Forbidden, InputError
from referee.common.text import MAX_EMAIL
from referee.contest.membership import Proof, sign_in_key

_TIMEOUT_SECONDS = 10
_log = logging.getLogger(__name__)


class Unreachable(ArenaError):
    http_status = 502


class _Client(OAuth2Mixin, OpenIDMixin, BaseApp[requests.Response]):
    client_cls = OAuth2Session


class University:
    """The OpenID provider.

    Each attempt to log in has a `secret` that only its browser holds. Its state, nonce and PKCE
    verifier all follow from that, so the server stores nothing until it ends.
    """

    def __init__(self, issuer: str, client_id: str, client_secret: str) -> None:
        if not issuer.startswith(("https://", "http://")) or is_exposed(issuer):
            raise InputError(
                f"ARENA_OIDC_ISSUER must look like https://login.example.edu, not {issuer!r:.80}."
            )
        self._client = _Client(
            FrameworkIntegration("university"),
            client_id=client_id,
            client_secret=client_secret,
            issuer=issuer,
            server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": "openid email profile",
                "code_challenge_method": "S256",
                "default_timeout": _TIMEOUT_SECONDS,
            },
        )
        self._required: dict[str, ClaimsOption] = {
            "iss": {"essential": True, "value": issuer},
            "aud": {"essential": True, "value": client_id},
        }

    def address_to_ask_at(self, secret: str, callback: str) -> str:
        """Give the address of the university's page, which sends the browser on to `callback`."""
        derived = {name: _derive(secret, name) for name in ("state", "nonce", "code_verifier")}
        with _asking():
            return str(self._client.create_authorization_url(callback, **derived)["url"])

    def proof_from(self, answer: Mapping[str, str], secret: str, callback: str) -> Proof:
        """Check the query with which the browser came back, and say whose account it is."""
        state = answer.get("state", "")
        if not (secret and hmac.compare_digest(state.encode(), _derive(secret, "state").encode())):
            raise Forbidden("That login was started in another browser, or long ago. Try again.")
        if "code" not in answer:
            raise Forbidden(f"The university did not log you in: {answer.get('error', '')!r:.60}.")
        with _asking():
            token = self._client.fetch_access_token(
                callback, code=answer["code"], code_verifier=_derive(secret, "code_verifier")
            )
            claims = self._client.parse_id_token(token, _derive(secret, "nonce"), self._required)
            if not claims:
                raise AuthlibBaseError("missing_id_token")
            is_whole = "email" in claims and "preferred_username" in claims
            if is_whole or "userinfo_endpoint" not in self._client.server_metadata:
                return _proof_in(claims)
            return _proof_in(claims, self._client.userinfo(token=token | {"userinfo": claims}))


def _derive(secret: str, purpose: str) -> str:
    return hmac.new(secret.encode(), purpose.encode(), "sha256").hexdigest()


def _proof_in(*answers: Mapping[str, Any]) -> Proof:
    # Some providers send the flag as text.
    verified = [each for each in answers if str(each.get("email_verified")).lower() == "true"]
    email = _first_key([each.get("email") for each in verified])
    login = _first_key([each.get("preferred_username") for each in answers])
    if not (email or login):
        raise Forbidden(
            "The university gave neither a verified email nor a login for you, so you cannot be "
            "found in the roster. Log in another way, or ask your organiser."
        )
    return Proof(email_key=email, login_key=login)


def _first_key(values: list[object]) -> str | None:
    texts = (each for each in values if isinstance(each, str) and each.isprintable())
    return next((sign_in_key(text) for text in texts if 0 < len(text) <= MAX_EMAIL), None)


@contextmanager
def _asking() -> Iterator[None]:
    """Log the cause of a failure for whoever runs the server, and give the visitor a plain one."""
    try:
        yield
    except requests.RequestException as error:
        _log.error("The OpenID provider cannot be reached: %s", error)
        raise Unreachable("The university's login does not answer. Try again soon.") from None
    except AuthlibBaseError as error:
        _log.warning("An OpenID login was refused: %s", error)
        raise Forbidden(
            f"The university's answer was not accepted ({error.error!s:.60}). Try again. If it "
            "keeps happening, tell your organiser: the server's log says why."
        ) from None
