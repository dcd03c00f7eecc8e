"""The file with which a worker joins: where the hub is, and how each knows the other."""

import json
import ssl
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from referee.cluster.tls import Identity, dialling_context
from referee.common.addresses import Address
from referee.common.errors import InputError
from referee.common.input_files import read_up_to
from referee.common.limits import KB
from referee.common.text import clean_name

MAX_SIZE = 64 * KB


class JoinFile(BaseModel):
    """What `arena worker --join` reads. It is a secret, and cannot be shown again."""

    format: Literal[1] = 1
    name: str
    address: str = Field(description="The hub's HOST:PORT.")
    hub_certificate: str
    certificate: str
    key: str = Field(repr=False)

    @property
    def identity(self) -> Identity:
        return Identity(self.certificate, self.key)

    def to_text(self) -> str:
        return json.dumps(self.model_dump(), indent=2) + "\n"


def read_join_file(path: Path) -> JoinFile:
    """Read and check a join file. No error repeats its content."""
    data = read_up_to(path, MAX_SIZE + 1, field="join")
    if len(data) > MAX_SIZE:
        raise InputError(
            f"{path} is over {MAX_SIZE // KB} KB, so it is no join file.", field="join"
        )
    try:
        found = JoinFile.model_validate(json.loads(data))
        dialling_context(found.identity, found.hub_certificate)
    except (ValueError, TypeError, RecursionError, ssl.SSLError):
        raise InputError(
            f"{path} is not a join file, or it was damaged on its way. Copy it again.", field="join"
        ) from None
    Address.parse(found.address, "join")
    clean_name(found.name, "worker")
    return found
