"""Checks for 06 Choosing a pattern."""

from collections.abc import Callable
from typing import cast

from strands import Agent
from strands.models import Model
from strands.multiagent.graph import Graph

from helpers.checks import exercise, expect
from helpers.kit import Meter, reply_of, scripted
from helpers.models import stand_in
from helpers.releases import MIGRATION, SAMPLES, Release, expected, sample, score_sample, sections
from helpers.releases.nested import build_nested, drafting_stage
from helpers.releases.prompt import task_for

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
        "there are no fixed steps to draw",
        "one agent has to see every result and answer for it",
    ),
}


@exercise
def scenarios(answers: dict[str, str]) -> None:
    ranks = {pattern.lower(): rank for rank, pattern in enumerate(PATTERNS)}
    for name, (pattern, too_tight, too_loose) in _SCENARIOS.items():
        answer = answers.get(name, "").strip()
        expect(answer.lower() in ranks, f"for {name}, choose one of: {', '.join(PATTERNS)}.")
        slack = ranks[answer.lower()] - PATTERNS.index(pattern)
        expect(slack >= 0, f"{answer} is too tight for {name}: {too_tight}.")
        expect(slack == 0, f"{answer} is looser than {name} needs: {too_loose}.")


@exercise
def fallback(notes_or_fallback: Callable[[Graph, str, Model], str]) -> None:
    task, model = task_for(sample("both")), stand_in()
    healthy = build_nested(drafting_stage(model), model)
    with Meter() as meter:
        notes = notes_or_fallback(healthy, task, model)
    expect(meter.of("editor"), "run the graph that you are given.")
    expect(
        notes.strip() == reply_of(healthy.state, "editor") and meter.calls[-1].agent == "editor",
        "when the graph completes, return the editor's notes and call nobody else.",
    )
    stage = drafting_stage(model)
    stage.nodes["security_analyst"].executor.model = scripted(ConnectionError("the model is down"))
    try:
        notes = notes_or_fallback(build_nested(stage, model), task, model)
    except LookupError:
        notes = ""
    expect(notes, "when the stage fails there is no editor's result, and you returned no notes.")
    expect(
        score_sample(notes, "both").total == 1,
        "after the stage failed, your notes lack the security fix or the breaking changes.",
    )
    stuck = build_nested(drafting_stage(model), model)
    cast(Agent, stuck.nodes["editor"].executor).model = scripted("Fixes CVE-0000-0010.")
    expect(
        score_sample(notes_or_fallback(stuck, task, model), "both").total == 1,
        "the fact check never passed the editor's notes, and you returned them all the same.",
    )


@exercise
def beats_the_contest(write_notes: Callable[[Release, Model], str]) -> None:
    with Meter() as meter:
        written = {name: write_notes(sample(name), stand_in()) for name in SAMPLES}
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
