"""What the routes that take a JSON body have in common."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict
from starlette.requests import ClientDisconnect
from starlette.types import Message

from referee.errors import InputError, TooLarge
from referee.limits import MB
from referee.web.api import new_router

Confirm = Annotated[
    bool, Query(description="Without it, what would destroy is answered with 409 and what is lost.")
]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


def bounded_router(max_size: int) -> APIRouter:
    """FastAPI would read a body of any size into memory, before it looks at the token."""

    class BoundedRoute(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()

            async def handle_bounded(request: Request) -> Response:
                body = await _read_body(request, max_size)

                async def receive() -> Message:
                    return {"type": "http.request", "body": body}

                return await handle(Request(request.scope, receive))

            return handle_bounded

    return new_router(BoundedRoute)


async def _read_body(request: Request, max_size: int) -> bytes:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > max_size:
                raise TooLarge(f"A request's JSON may have at most {max_size // MB} MB.")
    except ClientDisconnect:
        raise InputError("The request broke off. Send it again.") from None
    return bytes(body)
