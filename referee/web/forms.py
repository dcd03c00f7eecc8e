"""Reading a form, once it is known to come from one of the site's own pages."""

import hmac
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from typing import Annotated, NamedTuple, TypeVar

from fastapi import Depends, Request
from starlette.datastructures import FormData, UploadFile

from referee.common.errors import Forbidden, InputError, NeedsConfirmation
from referee.common.limits import KB, MB
from referee.common.times import read_deadline, read_zone
from referee.contest.core.access import Role
from referee.web.address import is_own_host
from referee.web.request_body import BoundedRequest, at_most
from referee.web.session import ServiceForVisitor, csrf_token

Number = TypeVar("Number", int, float)

MAX_FORM, MAX_PUBLIC_FORM = 1 * MB, 4 * KB
_MAX_FIELDS = 30


class Edits(NamedTuple):
    # The fields that the sender changed, and those of them that someone else changed meanwhile.
    edited: list[str]
    clashing: list[str]

    def require_no_clash(self) -> None:
        if self.clashing:
            fields = " and the ".join(name.replace("_", " ") for name in self.clashing)
            raise InputError(
                f"Someone else has changed the {fields} since you opened this page, so nothing "
                "was saved. Open the page again to see their change."
            )


class Form:
    def __init__(self, data: FormData) -> None:
        self._data = data
        self.fields = {name: value for name, value in data.items() if isinstance(value, str)}

    def text(self, name: str) -> str:
        return self.fields.get(name, "").strip()

    def flag(self, name: str) -> bool:
        return bool(self.text(name))

    def number(self, name: str, kind: Callable[[str], Number]) -> Number | None:
        if not (text := self.text(name)):
            return None
        try:
            return kind(text[:30])
        except ValueError:
            raise InputError(
                f"Cannot read {text!r:.40} as the {name.replace('_', ' ')}.", field=name
            ) from None

    def deadline(self) -> datetime | None:
        """Read the deadline, in the time zone of the field beside it."""
        return self._read_deadline(text) if (text := self.text("deadline")) else None

    def _read_deadline(self, text: str) -> datetime:
        try:
            zone = read_zone(self.text("zone") or "UTC")
        except InputError as error:
            raise InputError(str(error), field="zone") from None
        try:
            return read_deadline(text, zone)
        except InputError as error:
            raise InputError(str(error), field="deadline") from None

    def edits(self, current: Mapping[str, str]) -> Edits:
        """Find the edits and clashes, by comparing each field as sent, as loaded and as it is."""
        edited, clashing = [], []
        for name, value in current.items():
            loaded = self._comparable(name, self.fields.get(f"loaded_{name}", value))
            sent = self._comparable(name, self.fields.get(name, ""))
            now = self._comparable(name, value)
            if sent not in (loaded, now):
                edited.append(name)
                if now != loaded:
                    clashing.append(name)
        return Edits(edited, clashing)

    def _comparable(self, name: str, value: str) -> object:
        """Leave out what a browser changes unasked: line endings, and a deadline's seconds."""
        if name == "deadline" and value.strip():
            with suppress(InputError):
                return self._read_deadline(value).timestamp() // 60
        return value.replace("\r\n", "\n").strip()

    def file(self, name: str) -> UploadFile | None:
        found = self._data.get(name)
        return found if isinstance(found, UploadFile) and found.filename else None

    @property
    def confirmed(self) -> bool:
        return self.flag("confirm")

    def require_confirmation(self, consequence: str) -> None:
        if not self.confirmed:
            raise NeedsConfirmation(consequence)


def require_same_origin(request: Request) -> None:
    """Refuse a request that was sent from another site's page.

    Browsers send Sec-Fetch-Site only over https and to localhost, and Origin everywhere.
    """
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if site is not None:
        is_own = site in ("same-origin", "none")
    else:
        is_own = origin is None or is_own_host(request, origin.partition("://")[2])
    if not is_own:
        raise Forbidden("That form was sent from another site.")


@asynccontextmanager
async def reading_form(request: Request, max_field: int) -> AsyncIterator[Form]:
    """Read a form and check its CSRF token. An uploaded file stays on disk until the block ends."""
    async with request.form(max_files=1, max_fields=_MAX_FIELDS, max_part_size=max_field) as data:
        form = Form(data)
        if not hmac.compare_digest(form.text("csrf").encode(), csrf_token(request).encode()):
            raise Forbidden("That form is from another login, or another site. Load it again.")
        # For the page that asks for confirmation, which sends it again.
        request.state.form = form
        yield form


def form_of_size(most: int, who: Role) -> Callable[..., AsyncIterator[Form]]:
    """Make a dependency that reads a form of up to `most` bytes, only once its sender is known."""

    async def read(request: Request, service: ServiceForVisitor) -> AsyncIterator[Form]:
        require_same_origin(request)
        service.caller.require_somewhere(who)
        bounded = BoundedRequest(request, at_most(most, "That form"), "form")
        async with reading_form(bounded, most) as form:
            yield form

    return read


PublicForm = Annotated[Form, Depends(form_of_size(MAX_PUBLIC_FORM, Role.ANYONE))]
UsersForm = Annotated[Form, Depends(form_of_size(MAX_FORM, Role.USER))]
StaffForm = Annotated[Form, Depends(form_of_size(MAX_FORM, Role.STAFF))]
OrganisersForm = Annotated[Form, Depends(form_of_size(MAX_FORM, Role.ORGANISER))]
