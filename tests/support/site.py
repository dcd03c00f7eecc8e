"""Using the site's pages with no browser."""

import hmac
import re
from html import unescape
from http.cookies import SimpleCookie

import httpx


def csrf_of(session):
    return hmac.new(session.encode(), b"csrf", "sha256").hexdigest()


def session_in(response):
    """The session that an answer starts, or "" if it starts none."""
    cookies = SimpleCookie("; ".join(response.headers.get_list("set-cookie")))
    return cookies["arena_session"].value if "arena_session" in cookies else ""


class Visitor(httpx.Client):
    """It logs in to the pages with the token, and has that in its header for the API."""

    def __init__(self, url, token=None, local_address=None):
        transport = httpx.HTTPTransport(verify=False, local_address=local_address)
        super().__init__(base_url=url, trust_env=False, transport=transport)
        self.session = ""
        if token:
            with Visitor(url) as other:
                self.keep_session(other.post("/login", data={"token": token}))
            self.headers["Authorization"] = f"Bearer {token}"

    def keep_session(self, response):
        """Send this answer's session from now on, even over plain HTTP."""
        self.session = session_in(response)
        self.headers["Cookie"] = f"arena_session={self.session}"
        self.cookies.clear()

    @property
    def csrf(self):
        return csrf_of(self.session or self.cookies.get("arena_session", ""))

    def who(self):
        """The name under which it is logged in to the pages, or None."""
        found = re.search(r"You are (.+?), an? ", words_of(self.get("/account")))
        return found and found[1]

    def log_in_browser(self, page):
        cookie = {"name": "arena_session", "value": self.session, "url": str(self.base_url)}
        page.context.add_cookies([cookie])

    def send_form(self, path, files=None, **fields):
        return self.post(path, data={"csrf": self.csrf} | fields, files=files)


def words_of(response):
    """The text of a page's main part."""
    main = response.text.partition("<main>")[2]
    return " ".join(unescape(re.sub(r"<[^>]*>", "", main)).split())
