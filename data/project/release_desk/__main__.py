"""Serve the release desk. DESK_APPROVERS holds who may approve, as name=token,name=token."""

import argparse
import os
import socket
import sqlite3
import sys
from contextlib import suppress
from pathlib import Path

import uvicorn

from release_desk import kit, models
from release_desk.desk import CAP_USD, Desk
from release_desk.service import LOOPBACK, create_app

SHORTEST_TOKEN = 16


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m release_desk", description=__doc__)
    add = parser.add_argument
    add("--host", default=LOOPBACK[0], help="default: %(default)s, this machine only")
    add("--port", type=int, default=8080, help="default: %(default)s; 0 takes a free one")
    add("--state", type=Path, default="state", help="the folder for the ledger and sessions")
    add("--cap", type=float, default=CAP_USD, help="dollars for one run; default: %(default)s")
    add("--bedrock", metavar="REGION", help="call Amazon Bedrock there, which costs money")
    add("--model", default=kit.SONNET, help="with --bedrock; default: %(default)s")
    return parser.parse_args()


def read_approvers(setting: str) -> dict[str, str]:
    pairs = [entry.partition("=") for entry in setting.split(",") if entry.strip()]
    approvers = {name.strip(): token.strip() for name, _, token in pairs}
    tokens = {token for token in approvers.values() if len(token) >= SHORTEST_TOKEN}
    if "" in approvers or len(tokens) < len(pairs):
        raise ValueError(
            "DESK_APPROVERS is name=token,name=token. Each approver needs a name, and a token of "
            f"their own with {SHORTEST_TOKEN} characters or more."
        )
    return approvers


def main() -> None:
    options = read_options()
    try:
        approvers = read_approvers(os.environ.get("DESK_APPROVERS", ""))
        model = models.bedrock(options.bedrock, options.model) if options.bedrock else None
        desk = Desk(model or models.offline(), options.state, options.cap)
        listener = socket.create_server((options.host, options.port))
    except (ValueError, OverflowError, OSError, sqlite3.Error) as error:
        sys.exit(f"Cannot start: {error}")
    app = create_app(desk, approvers, LOOPBACK if options.host in LOOPBACK else ["*"])
    print(f"Serving on http://{options.host}:{listener.getsockname()[1]}")
    print("Model:", options.model if model else "offline; bills are estimates, nothing is spent")
    print("Approvers:", ", ".join(approvers) or "none, so risky releases will wait", flush=True)
    # Not `app.run()`, which listens on every interface when it finds itself in Docker.
    with suppress(KeyboardInterrupt):
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


if __name__ == "__main__":
    main()
