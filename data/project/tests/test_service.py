"""The HTTP contract: streams, bills, approvers and refusals."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.testclient import TestClient

from release_desk import kit, models, service
from release_desk.__main__ import read_approvers
from release_desk.desk import Desk
from release_desk.graph import Release, release_graph

TOKEN = "a-token-for-the-tests"
FIX = {"version": "v1.0.1", "commits": ["fix: keep the last row"]}
BREAKING = {"version": "v2.0.0", "commits": ["feat!: rename glow"]}
JSON = {"Content-Type": "application/json"}


def client_of(desk):
    return TestClient(service.create_app(desk, {"lead": TOKEN}), "http://127.0.0.1")


def send(client, body, token=""):
    return client.post("/invocations", json=body, headers={service.TOKEN_HEADER: token})


def events(response):
    assert response.status_code == 200, response.text
    return [json.loads(event.removeprefix("data: ")) for event in response.text.split("\n\n")[:-1]]


class Gate:
    """Holds each run at its start, until the test opens it."""

    def __init__(self, desk):
        self.arrived, self.opened = threading.Semaphore(0), threading.Event()
        self.advance, desk.advance = desk.advance, self.hold

    async def hold(self, *arguments):
        self.arrived.release()
        while not self.opened.is_set():
            await asyncio.sleep(0.01)
        return await self.advance(*arguments)

    def has_held(self, runs):
        return all(self.arrived.acquire(timeout=60) for _ in range(runs))


def test_progress_streams_before_the_outcome(desk):
    *progress, outcome = events(send(client_of(desk), FIX))
    assert [event["node"] for event in progress[-2:]] == ["notes", "publish"]
    assert outcome["status"] == "published"
    assert desk.ledger.feed() == {"v1.0.1": "v1.0.1\n\n- fix: keep the last row"}


def test_twenty_requests_at_once_get_twenty_right_bills(tmp_path):
    desk = Desk(models.offline(delay=0.05), tmp_path)
    client, gate = client_of(desk), Gate(desk)
    commits = [f"fix{'!' * (n == 10)}: bug {n}" for n in range(20)]
    releases = [{"version": f"v1.{n}.0", "commits": commits[: n + 1]} for n in range(20)]
    with ThreadPoolExecutor(20) as pool:
        responses = pool.map(lambda release: send(client, release), releases)
        all_at_once = gate.has_held(20)
        gate.opened.set()
    assert all_at_once
    for release, response in zip(releases, responses, strict=True):
        graph = release_graph(models.offline(), lambda *notes: None)
        with kit.Meter() as alone:
            result = graph(Release(**release).model_dump_json())
        outcome = events(response)[-1]
        assert outcome["bill"] == {"tokens": alone.tokens, "usd": round(alone.usd, 6)}
        assert outcome["notes"] == kit.reply_of(result, "notes")


def test_a_busy_service_says_so(desk, monkeypatch):
    client, gate = client_of(desk), Gate(desk)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(send, client, FIX)
        gate.has_held(1)
        health, twin = client.get("/ping").json()["status"], send(client, FIX)
        monkeypatch.setattr(service, "MAX_RUNS_AT_ONCE", 1)
        one_too_many = send(client, BREAKING)
        gate.opened.set()
    assert (health, twin.status_code, one_too_many.status_code) == ("HealthyBusy", 409, 429)
    assert events(first.result())[-1]["status"] == "published"
    assert client.get("/ping").json()["status"] == "Healthy"


def test_only_a_token_makes_an_approver(desk):
    client = client_of(desk)
    decision = {"run": events(send(client, BREAKING))[-1]["run"], "approve": True}
    assert send(client, decision).status_code == 403
    assert send(client, decision, TOKEN + "x").status_code == 403
    assert send(client, decision | {"approver": "other"}, TOKEN).status_code == 400
    assert send(client, decision | {"run": "0" * 32}, TOKEN).status_code == 404
    assert desk.ledger.feed() == {}
    outcome = events(send(client, decision, TOKEN))[-1]
    assert (outcome["status"], outcome["approver"]) == ("published", "lead")


REFUSED = {
    "not JSON": (b"{version", 400, "Invalid JSON"),
    "not UTF-8": (b'{"version": "\xe9"}', 400, "Invalid encoding"),
    "deep": (b"[" * 60_000, 400, "Invalid JSON"),
    "long number": (b"1" * 60_000, 400, "Invalid JSON"),
    "a list": ([FIX], 400, "JSON object"),
    "no commits": ({"version": "v1"}, 400, "commits: Field required"),
    "a path": (FIX | {"version": "../v1"}, 400, "version: String should match"),
    "a claim": (BREAKING | {"approved": True}, 400, "approved: Extra inputs"),
    "half a character": (FIX | {"commits": ["\ud800"]}, 400, "commits.0"),
    "half a key": (FIX | {"\ud800": 1}, 400, "unicode"),
    "many commits": (FIX | {"commits": ["fix"] * 51}, 400, "at most 50"),
    "long commit": (FIX | {"commits": ["x" * 501]}, 400, "at most 500"),
    "no, as text": ({"run": "0" * 32, "approve": "no"}, 400, "approve: Input should be"),
    "oversized": (FIX | {"commits": ["x" * 64_000]}, 413, "limit of 64,000 bytes"),
}


@pytest.mark.parametrize(("body", "status", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_bad_request_is_refused_with_its_cause_for_nothing(desk, tmp_path, body, status, cause):
    content = body if isinstance(body, bytes) else json.dumps(body)
    response = client_of(desk).post("/invocations", content=content, headers=JSON)
    assert response.status_code == status
    assert cause in response.json()["error"]
    assert not (tmp_path / "sessions").exists()


def test_a_web_page_cannot_post_to_it(desk):
    client = client_of(desk)
    assert client.post("/invocations", content=json.dumps(FIX)).status_code == 415
    assert client.post("/invocations", json=FIX, headers={"Host": "example.com"}).status_code == 400
    assert desk.ledger.feed() == {}


@pytest.mark.parametrize("setting", ["lead", "lead=short", f"={TOKEN}", f"a={TOKEN},b={TOKEN}"])
def test_a_weak_or_shared_token_is_refused(setting):
    assert read_approvers(f" lead = {TOKEN},") == {"lead": TOKEN}
    with pytest.raises(ValueError, match="DESK_APPROVERS"):
        read_approvers(setting)
