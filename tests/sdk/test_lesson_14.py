"""What lesson 14 says of the SDK and of strands-agents-evals, on the lesson's own code."""

import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from strands.types.exceptions import ModelThrottledException

from helpers import kit, releases
from helpers.paths import NOTEBOOKS
from tests.live.loopback import Handler, Server
from tests.production.cells import TESTING, block_in_prose, definitions

lesson = definitions(TESTING)
BUSY, GOOD, BAD = ModelThrottledException("Busy."), {"breaking": True}, {"breaking": "perhaps"}


@pytest.mark.parametrize(
    ("replies", "calls", "ending"),
    [
        ((BUSY, BUSY, GOOD), 3, "COMPLETED"),
        ((BUSY,), 3, "raised: Busy."),
        ((TimeoutError("No answer."), GOOD), 1, "execution timed out after 60s"),
        ((BAD, GOOD), 2, "COMPLETED"),
        ((BAD,), 2, "FAILED"),
    ],
)
def test_what_the_sdk_does_with_each_fault(replies, calls, ending):
    outcome = lesson.survive(lesson.FakeModel(*replies))
    assert outcome["calls"] == calls
    assert outcome["ending"].endswith(ending)


def test_max_concurrency_keeps_a_graph_inside_a_quota():
    assert lesson.fan_out(3) == {"status": "COMPLETED", "throttled": True}
    assert lesson.fan_out(2) == {"status": "COMPLETED", "throttled": False}


def test_a_case_that_raises_is_scored_as_a_failure(capsys):
    results = lesson.evaluate(lesson.SHORT, kit.scripted(ConnectionError("Down.")))
    assert results.shape == (len(lesson.cases_of(lesson.LABELS)), 2)
    assert not results.any(axis=None)
    assert capsys.readouterr().out == "An error occurred: Down.\n"


def test_the_cases_are_the_samples_commits():
    subjects = [c.subject for name in releases.SAMPLES for c in releases.sample(name).commits]
    for case in lesson.cases_of(lesson.LABELS):
        assert any(subject.startswith(case.input) for subject in subjects), case.input


@pytest.mark.parametrize("n", [1, 6, 24])
def test_the_interval_at_the_ends_has_its_closed_form(n):
    edge = 0.025 ** (1 / n)
    assert lesson.interval(n, n) == pytest.approx((edge, 1), abs=0.0011)
    assert lesson.interval(0, n) == pytest.approx((0, 1 - edge), abs=0.0011)


@settings(max_examples=5)
@given(n=st.integers(1, 24), rate=st.integers(1, 999).map(lambda step: step / 1000))
def test_the_interval_holds_the_true_rate_95_times_in_100(n, rate):
    intervals = [lesson.interval(passed, n) for passed in range(n + 1)]
    held = [k for k, (low, high) in enumerate(intervals) if low <= rate <= high]
    assert sum(lesson.comb(n, k) * rate**k * (1 - rate) ** (n - k) for k in held) >= 0.95


class Collector(Handler):
    def do_POST(self):
        self.server.requests.append(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_chunks("application/x-protobuf", [])


@pytest.mark.parametrize("opt_in", ["", "gen_ai_unredacted_attributes="])
def test_the_settings_send_spans_to_a_collector_with_or_without_text(opt_in):
    program = f"{block_in_prose(TESTING)}from helpers.checks import production as p; p.broken_run()"
    with Server() as server:
        server.RequestHandlerClass = Collector
        env = {name: value for name, value in os.environ.items() if not name.startswith("OTEL_")}
        env |= {
            "OTEL_EXPORTER_OTLP_ENDPOINT": server.url,
            "OTEL_SEMCONV_STABILITY_OPT_IN": opt_in,
            "no_proxy": "127.0.0.1",
        }
        subprocess.run([sys.executable, "-c", program], env=env, cwd=NOTEBOOKS.parent, check=True)
    spans = [
        span
        for body in server.requests
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans
        for scope in resource.scope_spans
        for span in scope.spans
    ]
    names = {"invoke_graph", "invoke_agent reader", "chat", "execute_tool read_commits"}
    assert names <= {span.name for span in spans}
    assert (b"v2.4.0" in b"".join(server.requests)) == (not opt_in)
    failed = [span.name for span in spans if span.status.code == span.status.STATUS_CODE_ERROR]
    assert failed == ["chat"]
