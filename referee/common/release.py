"""Which release this is, and which others it works with."""

VERSION = "0.3.0.dev0"
# Every answer of a server names its version here.
VERSION_HEADER = "Arena-Version"


def fits(other: str) -> bool:
    """Say whether a client and a server understand each other: only their patch may differ."""
    return other.split(".")[:2] == VERSION.split(".")[:2]


def wheel_name(version: str = VERSION) -> str:
    return f"arena99-{version}-py3-none-any.whl"
