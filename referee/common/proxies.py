"""The proxies that the environment names, in a form that httpx and uv both take."""

import re
from urllib.parse import urlsplit


def usable_proxy(url: str) -> str:
    """Give a proxy's URL a scheme that libraries know. GNOME writes SOCKS 5 as socks://."""
    return re.sub("(?i)^socks://", "socks5h://", url) if "://" in url else f"http://{url}"


def proxy_for(url: str) -> str | None:
    """Find the proxy through which to reach a URL, or None to reach it directly."""
    from urllib.request import getproxies, proxy_bypass

    address, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    return usable_proxy(proxy) if proxy and not proxy_bypass(address.netloc) else None
