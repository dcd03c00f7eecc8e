"""Where an operation is in the API, and where its arguments go. Server and client share this."""

from dataclasses import dataclass
from typing import Literal

API_PREFIX = "/api/v1"
# These go in the query even where there is a body.
_ALWAYS_IN_QUERY = ("confirm", "course", "upload")


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    status: int = 200
    # The media type of an answer that is a stream or a file, and not a report in JSON.
    media_type: str | None = None
    # It can take minutes, and sends nothing until then.
    is_slow: bool = False

    def place_of(self, argument: str) -> Literal["path", "query", "body"]:
        """Say where an argument travels. A dataclass or a model is spread into its fields there."""
        if f"{{{argument}}}" in self.path:
            return "path"
        has_no_body = self.method in ("GET", "DELETE")
        return "query" if has_no_body or argument in _ALWAYS_IN_QUERY else "body"
