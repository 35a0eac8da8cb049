import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from nbformat.v4 import new_code_cell, new_notebook
from strands import tool
from strands.multiagent import GraphBuilder, Swarm

from helpers import kit
from helpers.errors import CourseError
from helpers.kit import Meter, ToolCall
from helpers.models import course_model, live_sample, set_budget, stand_in_reply, use_model
from helpers.releases import contest
from helpers.releases.samples import SAMPLES, sample
from tests.lessons import execute, printed
from tests.live.agents import agent, ask, dollar_cap
from tests.live.bedrock_server import refuse

CAP = 0.1
SET_UP = """
from strands import Agent
from strands.multiagent import Swarm
from helpers.lesson import start_lesson
model = start_lesson()
def agent(): return Agent(model=model, callback_handler=None)"""


def slow_and_long(request):
    time.sleep(0.05)
    return "word " * 800  # $0.015, and as long as COURSE_MAX_TOKENS allows.


def in_threads(count):
    with ThreadPoolExecutor(count) as pool:
        for done in [pool.submit(ask) for _ in range(count)]:
            done.exception()


def in_a_graph(count):
    builder = GraphBuilder().set_max_node_executions(count)
    for number in range(count):
        builder.add_node(agent(), f"node{number}")
    with pytest.raises(CourseError):
        builder.build()("Go.")


@pytest.mark.parametrize("run", [in_threads, in_a_graph])
def test_twenty_parallel_agents_pass_the_cap_by_less_than_one_call(bedrock, run):
    os.environ.update(COURSE_BUDGET_USD=str(CAP), COURSE_MAX_TOKENS="1000")
    bedrock.rule = slow_and_long
    with Meter() as meter:
        run(20)
    costs = [(3 * u["inputTokens"] + 15 * u["outputTokens"]) / 1e6 for u in bedrock.billed]
    assert CAP <= sum(costs) < CAP + max(costs)
    assert f"${sum(costs):.4f} spent of $0.1" in str(meter.problems[-1])
    assert "set_budget(1)" in str(meter.problems[-1])


def test_calls_that_fit_wait_their_turn_instead_of_being_refused(bedrock):
    set_budget(0.01)  # Less than one call might cost, and more than all twenty do.
    in_threads(20)
    assert len(bedrock.billed) == 20


def test_a_tool_wrapper_cannot_carry_a_run_past_the_cap(bedrock):
    @tool
    def consult() -> str:
        """Ask the specialist."""
        return ask()

    bedrock.rule = lambda request: ToolCall("consult") if request.tools else "word " * 800
    set_budget(0.02)
    with pytest.raises(CourseError, match="spending cap"):
        agent(tools=[consult])("Go on for ever.")
    assert len(bedrock.billed) == 4


def test_a_swarm_hides_the_cap_but_the_meter_does_not(bedrock):
    set_budget(0)
    with Meter() as meter:
        result = Swarm([agent("a"), agent("b")])("Go.")
    assert result.status.name == "FAILED" and meter.calls == [] == bedrock.requests
    assert "set_budget(1)" in str(*meter.problems)


def test_a_model_with_no_price_has_a_token_cap(bedrock):
    use_model("bedrock:acme.unpriced-v1")
    set_budget(tokens=5)
    ask("word " * 10)
    with pytest.raises(CourseError, match=r"15 tokens used of 5,.*set_budget\(tokens=200_000\)"):
        ask()


@pytest.mark.parametrize("choice", ["stand-in", "bedrock:acme.any-v1"])
def test_a_learners_own_cap_and_recording_work_on_the_courses_model(bedrock, tmp_path, choice):
    use_model(choice)
    asker = agent()
    asker.model = kit.recorded(asker.model, tmp_path / "mine.jsonl")
    with Meter(cap_usd=1e-9) as meter, pytest.raises(kit.CapReached):
        asker("One.")
        asker("Two.")
    assert len(meter.calls) == len((tmp_path / "mine.jsonl").read_bytes().splitlines()) == 1


def test_a_learners_recording_works_while_the_course_records_too(bedrock, tmp_path):
    mine, courses = tmp_path / "mine.jsonl", tmp_path / "course.jsonl"
    os.environ["COURSE_RECORD"] = str(courses)
    asker = agent()
    asker.model = kit.recorded(asker.model, mine)
    asker("One.")
    assert len(bedrock.requests) == len(mine.read_bytes().splitlines()) == 1
    assert mine.read_bytes() == courses.read_bytes()


def test_the_stand_in_is_free():
    set_budget(0, tokens=0)
    assert "stand-in" in ask()


@pytest.mark.parametrize("value", ["lots", "$5", "1,50", "nan", "inf", "-1"])
def test_a_bad_cap_spends_nothing(bedrock, value):
    os.environ["COURSE_BUDGET_USD"] = value
    with pytest.raises(CourseError, match=r"COURSE_BUDGET_USD.*plain number"):
        ask()
    with pytest.raises(CourseError, match="plain number"):
        set_budget(value)
    assert bedrock.requests == []


def test_a_blank_cap_is_one_dollar():
    os.environ["COURSE_BUDGET_USD"] = " "
    assert str(dollar_cap()) == "$0.0000 spent of $1"


def test_a_live_sample_spends_only_when_told_to(bedrock, capsys):
    with Meter() as meter:
        assert live_sample("a greeting", ask) is None
    assert "Estimate for a greeting: 1 model call" in capsys.readouterr().out
    assert bedrock.requests == [] == meter.calls
    with Meter() as meter:
        assert live_sample("a greeting", ask, spend=True) == "Hello."
    assert len(bedrock.requests) == len(meter.calls) == 1


def test_a_notebook_shows_the_cap_once_and_set_up_does_not_reset_it(bedrock):
    call, swarm = "_ = agent()('Hi.')", "_ = Swarm([agent()])('Hi.')"
    raised = "from helpers.models import set_budget; set_budget(2)\n" + call
    cells = [new_code_cell(source) for source in (SET_UP, call, SET_UP, swarm, call, raised)]
    cells[4].metadata.tags = ["raises-exception"]
    execute(new_notebook(cells=cells), env={"COURSE_BUDGET_USD": "0.00001"})
    assert "The spending cap stopped this run" in printed(cells[3])
    (error,) = cells[4].outputs
    assert len(error.traceback) == 1 and "spending cap" in error.traceback[0]
    assert "This cell: 1 model call" in printed(cells[5]) and len(bedrock.billed) == 2


@pytest.mark.parametrize("pattern", ["Workflow", "Graph", "Swarm", "nested", "agents as tools"])
@pytest.mark.parametrize("cap", [0, 0.001])
def test_no_pipeline_hangs_or_hides_the_cap(bedrock, pattern, cap):
    bedrock.rule = stand_in_reply
    set_budget(cap)
    pipeline = contest.SHAPES[pattern]
    with Meter() as meter, pytest.raises(CourseError):
        pipeline.write_notes(sample(next(iter(SAMPLES))), course_model())
    assert "spending cap" in str(meter.problems[0]) and len(bedrock.billed) == (cap > 0)


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_a_retry_shows_in_its_cell_and_an_interrupt_stops_the_spending(bedrock):
    endless = """
import signal, threading, time
from strands import tool
@tool
def again() -> str:
    "Press the stop button."
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    time.sleep(0.5)
    return "Again."
Agent(model=model, tools=[again], callback_handler=None)("Go.", limits={"turns": 9})"""
    bedrock.rule = lambda request: ToolCall("again") if request.tools else "Hello."
    bedrock.faults.append(refuse(429, "ThrottlingException", "Too many requests."))
    cells = [new_code_cell(source) for source in (SET_UP, endless, "_ = agent()('Hi.')")]
    cells[1].metadata.tags = ["raises-exception"]
    execute(new_notebook(cells=cells))
    assert "may wait and try again" in cells[1].outputs[0].text
    assert "The run was stopped" in printed(cells[1])
    assert len(bedrock.billed) == 2 and "1 model call" in printed(cells[2])


def test_a_model_with_no_list_price_does_not_look_free_in_the_contest(bedrock):
    use_model("bedrock:acme.unpriced-v1")
    shapes = {"Swarm": contest.SHAPES["Swarm"]}
    row = contest.standings(contest.run_contest(contest.samples("bugfix"), course_model(), shapes))
    assert row.tokens["Swarm"] > 0
    assert row.usd.isna().all()
