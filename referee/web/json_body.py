"""What the routes that take a JSON body have in common."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict

from referee.web.api import new_router
from referee.web.request_body import BoundedRequest, at_most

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
                bounded = BoundedRequest(request, at_most(max_size, "A request's JSON"), "request")
                # Here, since FastAPI would turn the refusal into its own, less clear one.
                await bounded.body()
                return await handle(bounded)

            return handle_bounded

    return new_router(BoundedRoute)
