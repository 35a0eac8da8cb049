"""The desk over HTTP, on the AgentCore Runtime contract: POST /invocations and GET /ping."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any

from bedrock_agentcore import BedrockAgentCoreApp, PingStatus, RequestContext
from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from release_desk.desk import Desk, Event
from release_desk.graph import Release
from release_desk.ledger import Conflict, Run

MAX_BODY_BYTES = 64_000
MAX_RUNS_AT_ONCE = 32  # Each stream holds one of Starlette's 40 threads, and /ping needs one.
TOKEN_HEADER = "X-Approver-Token"
LOOPBACK = ("127.0.0.1", "localhost")


class Decision(BaseModel, extra="forbid", strict=True):
    run: str = Field(pattern=r"^[0-9a-f]{32}$")
    approve: bool


def create_app(
    desk: Desk, approvers: Mapping[str, str], hosts: Sequence[str] = LOOPBACK
) -> BedrockAgentCoreApp:
    """`approvers` holds each approver's token, by name. `hosts` are the names it answers to."""
    app = BedrockAgentCoreApp()
    app.add_middleware(with_bounded_body)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts)
    # The JSON parser raises the last two for a very long number and for very deep nesting.
    for kind in (HTTPException, ValueError, RecursionError):
        app.add_exception_handler(kind, refuse_body)
    running: dict[str, asyncio.Task[None]] = {}

    @app.ping
    def health() -> PingStatus:
        return PingStatus.HEALTHY_BUSY if running else PingStatus.HEALTHY

    @app.entrypoint
    async def invoke(payload: Any, context: RequestContext) -> AsyncIterator[Event]:
        """Not a generator itself: once a stream has begun, its status is 200 whatever happens."""
        if len(running) >= MAX_RUNS_AT_ONCE:
            raise HTTPException(429, f"{MAX_RUNS_AT_ONCE} runs are under way. Try again soon.")
        run = accept(payload, context.request, desk, approvers)
        if run.id in running:
            raise HTTPException(409, "This run is under way. Send this again when it has ended.")
        events: asyncio.Queue[Event] = asyncio.Queue()

        async def work() -> None:
            outcome = {"run": run.id, "status": "failed", "error": "The ledger cannot be read."}
            try:
                outcome = await desk.advance(run.id, events.put_nowait)
            finally:
                del running[run.id]
                events.put_nowait(outcome)

        running[run.id] = asyncio.create_task(work())  # It goes on if the caller hangs up.
        return until_status(events)

    return app


async def until_status(events: asyncio.Queue[Event]) -> AsyncIterator[Event]:
    while "status" not in (event := await events.get()):
        yield event
    yield event


def accept(payload: Any, request: Any, desk: Desk, approvers: Mapping[str, str]) -> Run:
    """The run that a request is about, or a refusal that has cost nothing."""
    # Any web page can make a browser post to loopback, but not with this type.
    if request.headers.get("Content-Type", "").partition(";")[0].lower() != "application/json":
        raise HTTPException(415, "Send the header Content-Type: application/json.")
    if not isinstance(payload, dict):
        raise HTTPException(400, "Send a JSON object: a release, or a decision.")
    try:
        if "run" not in payload:
            return desk.open_run(parse(Release, payload))
        decision = parse(Decision, payload)
        approver = holder_of(request.headers.get(TOKEN_HEADER, ""), approvers)
        return desk.ledger.decide(decision.run, decision.approve, approver)
    except LookupError as error:
        raise HTTPException(404, str(error)) from error
    except Conflict as error:
        raise HTTPException(409, str(error)) from error


def parse[Body: BaseModel](schema: type[Body], payload: dict[str, Any]) -> Body:
    try:
        return schema.model_validate(payload)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))[:80] or "body"
        raise HTTPException(400, f"{place}: {first['msg']}.") from error


def holder_of(token: str, approvers: Mapping[str, str]) -> str:
    """Who approves is known from their token, and never from what a request says."""
    for name, known in approvers.items():
        if token and secrets.compare_digest(token.encode(), known.encode()):
            return name
    raise HTTPException(403, f"A decision needs an approver's token in {TOKEN_HEADER}.")


def with_bounded_body(app: ASGIApp) -> ASGIApp:
    """The AgentCore app would read a body of any size into memory."""

    async def bounded(scope: Scope, receive: Receive, send: Send) -> None:
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > MAX_BODY_BYTES:
                raise HTTPException(413, f"The body is over the limit of {MAX_BODY_BYTES:,} bytes.")
            return message

        await app(scope, counted, send)

    return bounded


async def refuse_body(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return JSONResponse({"error": "Invalid JSON", "details": str(error)}, 400)
