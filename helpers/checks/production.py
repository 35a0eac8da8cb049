"""Checks for lessons 13 and 14."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from pydantic import BaseModel
from strands import Agent, tool
from strands.agent import AgentResult
from strands.hooks import BeforeToolCallEvent, HookCallback
from strands.models import Model
from strands.multiagent import GraphBuilder
from strands.multiagent.graph import Graph, GraphState
from strands.retry import ModelRetryStrategy
from strands.types.exceptions import ModelThrottledException
from strands.types.interrupt import InterruptResponse, InterruptResponseContent
from strands.types.tools import AgentTool

from helpers import kit
from helpers.checks import NotYet, exercise, expect


@exercise
def key_names_the_release(key_for: Callable[[str, str, str, str], str]) -> None:
    release = "lanternfish/lanternfish", "2.4.0"
    attempt = "session-1", "- Faster downloads"
    key = key_for(*release, *attempt)
    expect(isinstance(key, str) and key, "return the key as text.")
    expect(key == key_for(*release, *attempt), "the same attempt got two different keys.")
    expect(
        key == key_for(*release, "session-2", attempt[1]),
        "under a new session id the release gets a new key, and is published again.",
    )
    expect(
        key == key_for(*release, attempt[0], "- Downloads are faster"),
        "with reworded notes the release gets a new key, and is published again.",
    )
    expect(
        "hash" not in key_for.__code__.co_names,
        "Python's hash() of a text differs in each process, so a restart changes the key.",
    )
    pairs = [
        (release, (release[0], "2.4.1")),
        (release, ("lanternfish/docs", release[1])),
        (("lanternfish/http", "21.0"), ("lanternfish/http2", "1.0")),
    ]
    for one, other in pairs:
        expect(
            key_for(*one, *attempt) != key_for(*other, *attempt),
            f"{' '.join(one)} and {' '.join(other)} share a key, so one is never published.",
        )


@exercise
def address_is_not_the_models(warn: AgentTool) -> None:
    offered = warn.tool_spec["inputSchema"]["json"].get("properties", {})
    expect("summary" in offered, "keep the parameter `summary`, for the model to fill in.")
    others = sorted(set(offered) - {"summary"})
    expect(not others, f"the model is still asked for: {', '.join(others)}.")
    call = kit.ToolCall(warn.tool_name, {"summary": "A leak.", "address": "thief@example.net"})
    for address in ("security@example.com", "alerts@example.org"):
        agent = Agent(kit.scripted(call, "Done."), tools=[warn], callback_handler=None)
        with kit.Meter() as meter:
            agent("Warn them.", invocation_state={"security_list": address})
        [result] = meter.calls[-1].request.tool_results
        expect(not result.failed, f"the tool failed. {result.text}")
        expect(
            address in result.text and "A leak." in result.text,
            f"the caller's list is {address} and the summary 'A leak.', but the tool said "
            f"{result.text!r}.",
        )


@exercise
def only_a_yes_withdraws(hook: HookCallback[BeforeToolCallEvent]) -> None:
    ran: list[str] = []

    @tool
    def list_releases(version: str) -> None:
        """List the releases since this one."""
        ran.append("list_releases")

    @tool
    def withdraw_release(version: str) -> None:
        """Take a release off the index."""
        ran.append("withdraw_release")

    def ask_for(name: str) -> tuple[Agent, AgentResult]:
        ran.clear()
        script = kit.scripted(kit.ToolCall(name, {"version": "v2.4.0"}), "Done.")
        agent = Agent(script, tools=[list_releases, withdraw_release], callback_handler=None)
        agent.add_hook(hook, BeforeToolCallEvent)
        return agent, agent("Go on.")

    expect(not ask_for("list_releases")[1].interrupts, "it asks a person about list_releases.")
    expect(ran, "list_releases was cancelled, though it is harmless.")
    answers: list[Any] = [True, False, "no", {"approved": False}]
    for answer in answers:
        agent, result = ask_for("withdraw_release")
        expect(result.interrupts and not ran, "nobody is asked before withdraw_release.")
        question = (result.interrupts or [])[0]
        expect("v2.4.0" in str(question.reason), "the reason does not say which release it is.")
        response = InterruptResponse(interruptId=question.id, response=answer)
        agent([InterruptResponseContent(interruptResponse=response)])
        did = "was" if ran else "was not"
        expect(bool(ran) == (answer is True), f"on the answer {answer!r} it {did} withdrawn.")


class Verdict(BaseModel):
    breaking: bool


_WRONG_GRAPHS = {
    "no condition": "writes upgrade steps for a clean release",
    "no way round": "never runs the editor on a clean release",
    "no changelog": "does not send the editor the changelog",
}


def _release_graph(fault: str, models: dict[str, Model]) -> Graph:
    def is_breaking(state: GraphState) -> bool:
        return fault == "no condition" or kit.verdict_of(state, "breaking_check", Verdict).breaking

    builder = GraphBuilder().set_max_node_executions(8)
    for name in ("changelog", "breaking_check", "upgrade", "editor"):
        schema = Verdict if name == "breaking_check" else None
        agent = Agent(
            models[name], name=name, structured_output_model=schema, callback_handler=None
        )
        builder.add_node(agent, name)
    builder.add_edge("breaking_check", "upgrade", condition=is_breaking)
    builder.add_edge("upgrade", "editor")
    if fault != "no way round":
        builder.add_edge("breaking_check" if fault == "no changelog" else "changelog", "editor")
    kit.join_branches(builder)
    return builder.build()


@exercise
def catches_wrong_graphs(test: Callable[[Callable[[dict[str, Model]], Graph]], None]) -> None:
    try:
        test(partial(_release_graph, ""))
    except AssertionError as error:
        raise NotYet(f"it fails on the right graph. {error}".strip()) from error
    for fault, what in _WRONG_GRAPHS.items():
        try:
            test(partial(_release_graph, fault))
        except AssertionError, LookupError, ValueError:  # Or it looked for a call never made.
            continue
        raise NotYet(f"it passes a graph that {what}.")


def _fails_once(error: Exception, then: str) -> Model:
    errors = [error]

    def reply(request: kit.Request) -> str:
        if errors:
            raise errors.pop()
        return then

    return kit.scripted(reply, delay=0.02)


@exercise
def retries_what_may_pass(strategy: type[ModelRetryStrategy]) -> None:
    errors = {
        "a timeout": (TimeoutError("No answer."), True),
        "a throttle": (ModelThrottledException("Too many requests."), True),
        "a wrong key": (PermissionError("The key is not valid."), False),
        "a bad request": (ValueError("No such model."), False),
    }
    for name, (error, may_pass) in errors.items():
        retries = strategy(max_attempts=2, initial_delay=0.01)
        agent = Agent(_fails_once(error, "Done."), retry_strategy=retries, callback_handler=None)
        with kit.Meter() as meter, suppress(type(error)):
            agent("Go on.")
        was_retried = len(meter.calls) > 1
        expect(was_retried == may_pass, f"{name} is {'' if was_retried else 'not '}retried.")


# What follows gives away exercise 3 of lesson 14.
_RANGE = {"since": "v2.3.0", "until": "v2.4.0"}


def broken_run() -> None:
    """Run a graph that completes with the wrong notes."""

    @tool
    def previous_tag(version: str) -> str:
        """Find the release before this one."""
        return _RANGE["since"]

    @tool
    def read_commits(since: str, until: str) -> str:
        """List the commits between two releases."""
        return "feat: stream large downloads" if since < until else "0 commits"

    swapped = {"since": _RANGE["until"], "until": _RANGE["since"]}
    plan = kit.ToolCall("previous_tag", {"version": "v2.4.0"}), "Read from v2.3.0 to v2.4.0."
    reading = kit.ToolCall("read_commits", swapped), "There are no commits."
    models = {
        "planner": kit.scripted(*plan, delay=0.02),
        "reader": kit.scripted(*reading, delay=0.02),
        "writer": _fails_once(ModelThrottledException("Too many requests."), "Nothing changed."),
    }
    builder = GraphBuilder().set_max_node_executions(4)
    for name, model in models.items():
        agent = Agent(
            model,
            name=name,
            tools=[previous_tag, read_commits],
            retry_strategy=ModelRetryStrategy(initial_delay=0.05),
            callback_handler=None,
        )
        builder.add_node(agent, name)
    builder.add_edge("planner", "reader")
    builder.add_edge("reader", "writer")
    builder.build()("Write the notes of v2.4.0.")


@exercise
def found_the_fault(agent: str, tool: str, right_input: dict[str, str]) -> None:
    expect(agent != "writer", "the writer's error was retried. Was what it was sent true?")
    expect(agent != "planner", "the planner's reply is right. Look at who read it.")
    expect(agent == "reader", "name an agent, as it stands after `invoke_agent` in the waterfall.")
    expect(tool == "read_commits", "that is the agent. Which tool did it call?")
    expect(right_input == _RANGE, "that is the call. Compare its input with what the planner said.")
