"""Using the site's pages with no browser."""

import hmac
import re
from html import unescape

import httpx


def csrf_of(token):
    return hmac.new(token.encode(), b"csrf", "sha256").hexdigest()


class Visitor(httpx.Client):
    """It has the token in its cookie, and in its header for the API."""

    def __init__(self, url, token=None, local_address=None):
        headers = {"Authorization": f"Bearer {token}", "Cookie": f"arena_token={token}"}
        transport = httpx.HTTPTransport(verify=False, local_address=local_address)
        super().__init__(
            base_url=url, headers=token and headers, trust_env=False, transport=transport
        )
        self.csrf = csrf_of(token or "")

    def send_form(self, path, files=None, **fields):
        return self.post(path, data={"csrf": self.csrf} | fields, files=files)


def words_of(response):
    """The text of a page's main part."""
    main = response.text.partition("<main>")[2]
    return " ".join(unescape(re.sub(r"<[^>]*>", "", main)).split())
