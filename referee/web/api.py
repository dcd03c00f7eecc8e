"""The JSON API: a route for each operation that declares one.

It takes a token only in a header, so no other site can act for a visitor.
"""

import inspect
from collections.abc import Callable, Coroutine
from dataclasses import is_dataclass
from typing import Annotated, Any, get_type_hints

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field, create_model

from referee.common.errors import Remedy
from referee.common.limits import MAX_REQUEST_SIZE
from referee.contest.core.access import Role
from referee.contest.core.operations import Operation, all_operations
from referee.contest.core.route import API_PREFIX, Route
from referee.web.request_body import BoundedRequest, at_most
from referee.web.session import service_for_bearer
from referee.web.site import site_of
from referee.web.throttle import network_of
from referee.web.transfers import BINARY, ENDPOINTS, ZIP_AS_BODY

_OPERATIONS = all_operations()
_BEARER = HTTPBearer(auto_error=False)
_CONFIRM = Query(
    description="Without it, what would destroy is answered with 409 and what is lost."
)


class Error(BaseModel):
    error: str
    field: str | None = Field(description="The argument that is at fault.")
    remedies: list[Remedy]
    about: dict[str, str] = Field(description="The names that the remedies need.")


class _GuardedRoute(APIRoute):
    """Checks the caller's role first, since FastAPI would first read a body of any size."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle, who = super().get_route_handler(), _OPERATIONS[self.name].who

        async def guarded(request: Request) -> Response:
            service = await run_in_threadpool(service_for_bearer, request)
            service.caller.require_somewhere(who)
            if who is Role.ANYONE and request.method != "GET":
                site_of(request).limits.starts.count(network_of(request))
            request.state.service = service
            if self.body_field:
                request = BoundedRequest(
                    request, at_most(MAX_REQUEST_SIZE, "A request's JSON"), "request"
                )
                # Here, since FastAPI would turn the refusal into its own, less clear one.
                await request.body()
            return await handle(request)

        return guarded


def _endpoint(operation: Operation, route: Route) -> Callable[..., Any]:
    """Make the function that FastAPI calls, with a signature that puts each argument in place."""
    hints = get_type_hints(operation.function)
    _, _, *own = inspect.signature(operation.function).parameters.values()
    parameters, keys = [_parameter("request", Request)], dict[str, Any]()
    for each in own:
        kind, place = hints[each.name], route.place_of(each.name)
        has_fields = is_dataclass(kind) or hasattr(kind, "model_fields")
        if place == "body" and not has_fields:
            keys[each.name] = kind, ... if each.default is each.empty else each.default
        elif place == "query" and has_fields:
            parameters.append(_parameter(each.name, Annotated[kind, Depends()]))
        else:
            kind = Annotated[kind, _CONFIRM] if each.name == "confirm" else kind
            parameters.append(_parameter(each.name, kind, each.default))
    if keys:
        title = operation.function.__name__.title().replace("_", "")
        body = create_model(title, __config__=ConfigDict(extra="forbid"), **keys)
        is_needed = any(default is ... for _, default in keys.values())
        parameters.append(
            _parameter("body", body, inspect.Parameter.empty if is_needed else body())
        )

    def endpoint(request: Request, body: BaseModel | None = None, **arguments: Any) -> Any:
        service = request.state.service
        result = operation.function(service.arena, service.caller, **arguments, **dict(body or {}))
        return (
            StreamingResponse(result, media_type=route.media_type) if route.media_type else result
        )

    result = Response if route.media_type else hints["return"]
    endpoint.__dict__["__signature__"] = inspect.Signature(
        parameters, return_annotation=None if route.status == 204 else result
    )
    return endpoint


def _parameter(name: str, kind: Any, default: Any = inspect.Parameter.empty) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=kind, default=default)


def _add(router: APIRouter, name: str, operation: Operation, route: Route) -> None:
    options: dict[str, Any] = {}
    if route.media_type:
        options["response_class"] = Response
        options["responses"] = {route.status: {"content": {route.media_type: BINARY}}}
    router.add_api_route(
        route.path,
        ENDPOINTS.get(name) or _endpoint(operation, route),
        methods=[route.method],
        status_code=route.status,
        name=name,
        operation_id=name,
        description=f"{inspect.getdoc(operation.function)}\n\nFor {operation.who.value}.",
        openapi_extra=ZIP_AS_BODY if name == "submit" else None,
        **options,
    )


router = APIRouter(
    prefix=API_PREFIX,
    dependencies=[Depends(_BEARER)],
    responses={"4XX": {"model": Error}, "5XX": {"model": Error}},
    route_class=_GuardedRoute,
)
for _name, _operation in _OPERATIONS.items():
    if _operation.route:
        _add(router, _name, _operation, _operation.route)
