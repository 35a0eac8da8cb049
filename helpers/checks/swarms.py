"""Checks for lessons 04 to 06: the Swarm, its loops, and choosing a pattern."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from strands import Agent
from strands.hooks import BeforeToolCallEvent, HookCallback
from strands.models import Model
from strands.multiagent import Status, Swarm, SwarmResult
from strands.multiagent.graph import Graph

from helpers.checks import exercise, expect
from helpers.kit import Answer, Meter, Reply, ToolCall, reply_of, scripted
from helpers.models import stand_in
from helpers.releases import LIMITS, SAMPLES, Release, sample, score_sample, sections, task_for
from helpers.releases.markdown import MIGRATION
from helpers.releases.samples import expected
from helpers.releases.swarm import build_nested, build_swarm, drafting_stage, swarm_of, team

TASK = "Write the release notes."
PAIR = ["writer", "reviewer"]
TRIO = ["writer", "security", "reviewer"]
PATTERNS = ("one agent", "Workflow", "Graph", "nested", "agents as tools", "Swarm")
TOKENS_TO_BEAT = 1_500

# For each scenario: the pattern, what a tighter one lacks, and why a looser one is not needed.
_SCENARIOS = {
    "invoices": ("Workflow", "the steps need different access", "the steps never vary"),
    "refunds": ("Graph", "it has a branch and a loop", "you can draw every path"),
    "outage": (
        "Swarm",
        "nobody knows the next specialist in advance, and nobody is in charge",
        "",
    ),
    "subject_lines": ("one agent", "", "one prompt already does the job"),
    "audit": (
        "nested",
        "the middle stage cannot be drawn in advance",
        "the first and last steps must always run, which only edges guarantee",
    ),
    "concierge": (
        "agents as tools",
        "one agent has to choose whom to ask, and answer for them",
        "only a manager is sure to see every answer",
    ),
}


def hand_to(name: str, message: str = "Over to you.", **more: object) -> ToolCall:
    return ToolCall("handoff_to_agent", {"agent_name": name, "message": message, **more})


def agents_following(
    route: Sequence[str], messages: Sequence[str] = ("Over to you.",)
) -> list[Agent]:
    """Agents for one run of a Swarm. Handoffs follow `route`, and cycle through `messages`."""
    handoffs = map(hand_to, route[1:], itertools.cycle(messages))
    model = scripted(lambda _: next(handoffs, "The notes are ready."), "Handed over.")
    return [Agent(name=name, model=model, callback_handler=None) for name in dict.fromkeys(route)]


def _run(swarm: Swarm, task: str) -> SwarmResult:
    """A Swarm would swallow an exception from the learner's hook, and the check blame the rest."""
    raised: list[object] = []
    invoke = swarm.hooks.invoke_callbacks_async

    async def noting(event: Any) -> Any:
        try:
            return await invoke(event)
        except Exception as error:
            raised.append(error)
            raise

    swarm.hooks.invoke_callbacks_async = noting  # type: ignore[method-assign]
    result = swarm(task)
    for each in [*raised, *(node.result for node in result.results.values())]:
        if isinstance(each, Exception):
            raise each
    return result


@exercise
def notes_or_error(notes_of: Callable[[SwarmResult], str]) -> None:
    def notes(**replies: Answer | Exception) -> str | None:
        swarm = build_swarm(stand_in())
        for name, reply in replies.items():
            swarm.nodes[name].executor.model = scripted(reply)
        result = swarm(task_for(sample("bugfix")), limits=LIMITS)
        try:
            return str(notes_of(result))
        except RuntimeError:
            return None

    expect(score_sample(notes() or "", "bugfix").total == 1, "a good run does not give its notes.")
    endings: dict[str, dict[str, Answer | Exception]] = {
        "the writer handed off to no one": {"changelog_writer": "Looks fine to me."},
        "the editor's model was down": {"editor": ConnectionError("the model is down")},
        "the editor handed off to api_docs, who ended the run": {
            "editor": hand_to("api_docs"),
            "api_docs": "Nothing to add.",
        },
        "a limit stopped the run just after the editor's turn": {
            "editor": hand_to("changelog_writer")
        },
    }
    for ending, replies in endings.items():
        expect(notes(**replies) is None, f"{ending}, and you raised no RuntimeError.")


@exercise
def carries_drafts(hook: HookCallback[BeforeToolCallEvent]) -> None:
    def run(name: str, *writer: Answer) -> tuple[str, str]:
        """The notes, and the prompt that the editor wrote them from."""
        agents = team(stand_in())
        for agent in agents:
            agent.hooks.add_callback(BeforeToolCallEvent, hook)
        if writer:
            agents[0].model = scripted(*writer)
        result = _run(swarm_of(agents), task_for(sample(name)))
        expect("editor" in result.results, f"on the release {name} the editor never ran.")
        return str(result.results["editor"]), str(agents[-1].messages[0]["content"])

    for name in SAMPLES:
        notes, _ = run(name)
        expect(score_sample(notes, name).total == 1, f"on the release {name} a draft was lost.")
    _, sent = run(
        "bugfix", Reply("A draft.", (hand_to("editor", context={"tone": "terse"}),)), "Done."
    )
    expect("terse" in sent, "the context that the model gave itself was lost.")
    expect("A draft." in sent, "the draft is lost when the model gives a context of its own.")
    _, sent = run("bugfix", hand_to("editor", context={"draft": "Its own draft."}), "Done.")
    expect("Its own draft." in sent, "you overwrote what the model had put under 'draft'.")


@exercise
def detection(settings: dict[str, Any]) -> None:
    review = Swarm(agents_following([*PAIR * 5, "editor"]), **settings)(TASK)
    expect(
        review.status is Status.COMPLETED,
        f"the five-round review was killed after {len(review.node_history)} turns.",
    )
    for name, members in {"pair": PAIR, "cycle of three": TRIO}.items():
        turns = len(Swarm(agents_following(members * 15), **settings)(TASK).node_history)
        expect(turns <= 12, f"the {name} ran for {turns} turns; stop it within 12.")
    tour = Swarm(agents_following([*[*TRIO, "api_docs"] * 4, "editor"]), **settings)(TASK)
    expect(
        tour.status is Status.COMPLETED,
        f"the long run with four specialists was killed after {len(tour.node_history)} turns.",
    )


@exercise
def repeats(stop_on_repeat: Callable[[Swarm], None]) -> None:
    def run(route: list[str], messages: list[str]) -> tuple[Status, int]:
        swarm = Swarm(agents_following(route, messages))
        stop_on_repeat(swarm)
        result = _run(swarm, TASK)
        return result.status, len(result.node_history)

    for name, members in {"pair": PAIR, "cycle of three": TRIO}.items():
        _, turns = run(members * 15, [f"Over to you, from {member}." for member in members])
        expect(
            turns <= len(members) + 2,
            f"the {name} repeated its messages, and still ran for {turns} turns.",
        )
    status, turns = run([*PAIR * 7, "editor"], [f"See point {n}." for n in range(14)])
    expect(
        status is Status.COMPLETED,
        f"a review that said something new each time was killed after {turns} turns.",
    )
    status, _ = run([*TRIO, "editor"], ["Over to you."])
    expect(
        status is Status.COMPLETED,
        "a run was killed for passing one message to different agents. Nobody was asked twice.",
    )


@exercise
def scenarios(answers: dict[str, str]) -> None:
    ranks = {pattern.lower(): rank for rank, pattern in enumerate(PATTERNS)}
    for name, (pattern, too_tight, too_loose) in _SCENARIOS.items():
        answer = str(answers.get(name)).strip()
        expect(answer.lower() in ranks, f"for {name}, choose one of: {', '.join(PATTERNS)}.")
        slack = ranks[answer.lower()] - PATTERNS.index(pattern)
        expect(slack >= 0, f"{answer} is too tight for {name}: {too_tight}.")
        expect(slack == 0, f"{answer} is looser than {name} needs: {too_loose}.")


@exercise
def fallback(notes_or_fallback: Callable[[Graph, str, Model], str]) -> None:
    task, model = task_for(sample("both")), stand_in()

    def notes_from(graph: Graph) -> str:
        return str(notes_or_fallback(graph, task, model) or "").strip()

    healthy = build_nested(drafting_stage(model), model)
    with Meter() as meter:
        notes = notes_from(healthy)
    expect(meter.of("editor"), "run the graph that you are given.")
    expect(
        notes == reply_of(healthy.state, "editor") and meter.calls[-1].agent == "editor",
        "when the graph completes, return the editor's notes and call nobody else.",
    )
    stage = drafting_stage(model)
    stage.nodes["security_analyst"].executor.model = scripted(ConnectionError("the model is down"))
    try:
        notes = notes_from(build_nested(stage, model))
    except LookupError:
        notes = ""
    expect(notes, "when the stage fails there is no editor's result, and you returned no notes.")
    expect(
        score_sample(notes, "both").total == 1,
        "after the stage failed, your notes lack the security fix or the breaking changes.",
    )


@exercise
def beats_the_contest(write_notes: Callable[[Release, Model], str]) -> None:
    with Meter() as meter:
        written = {name: str(write_notes(sample(name), stand_in())) for name in SAMPLES}
    for name, notes in written.items():
        marks = score_sample(notes, name)
        expect(marks.total == 1, f"the notes for {name!r} lose marks: {marks}.")
        needs_guide = bool(expected(name).breaking)
        guide = "\n".join(sections(notes).get(MIGRATION, []))
        expect("nothing to migrate" not in notes, f"the guide agent ran needlessly for {name!r}.")
        expect(
            bool(guide) == needs_guide,
            f"the notes for {name!r} should have {'a' if needs_guide else 'no'} migration guide.",
        )
    mean = meter.tokens / len(SAMPLES)
    expect(mean < TOKENS_TO_BEAT, f"a run takes {mean:,.0f} tokens; get under {TOKENS_TO_BEAT:,}.")
