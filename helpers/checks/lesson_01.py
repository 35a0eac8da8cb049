"""Checks for lesson 01, Workflow."""

import contextlib
from collections.abc import Callable
from graphlib import CycleError, TopologicalSorter

from strands.models import Model
from strands.multiagent.graph import GraphResult

from helpers.checks import NotYet, exercise, expect
from helpers.kit import Answer, Meter, Request
from helpers.models import stand_in, stand_in_reply
from helpers.releases import roles, sample, score_sample, to_prompt
from helpers.releases.workflow import release_tasks, task
from helpers.releases.workflow_tool import Task

RunWithRetries = Callable[[list[Task], Model, str, int], GraphResult]


@exercise
def fifth_task(tasks: list[Task]) -> None:
    after = {each["task_id"]: each.get("dependencies", []) for each in tasks}
    expect("announce" in after, "there is no task called announce.")
    unknown = sorted({name for names in after.values() for name in names} - after.keys())
    expect(not unknown, f"no task is called {' or '.join(unknown)}.")
    stage: dict[str, int] = {}
    try:
        for name in TopologicalSorter(after).static_order():
            stage[name] = 1 + max((stage[before] for before in after[name]), default=0)
    except CycleError:
        raise NotYet("the tasks form a cycle, so the tool would hang.") from None
    expect(
        stage["announce"] <= stage["format_notes"] == stage["summarise"] + 1,
        "announce and format_notes run one after the other, which makes the run longer.",
    )
    expect("summarise" in after["announce"], "announce is not sent the grouped changes.")


@exercise
def refuses_cycles(validate: Callable[[list[Task]], object]) -> None:
    def accepts(**after: str) -> bool:
        try:
            validate([task(name, "A role.", "A job.", list(after[name])) for name in after])
        except ValueError:
            return False
        return True

    expect(not accepts(a="a"), "it accepts a task that waits for itself.")
    expect(not accepts(a="b", b="a"), "it accepts two tasks that wait for each other.")
    expect(not accepts(a="", b="ad", c="b", d="c"), "it accepts a cycle of three tasks.")
    expect(accepts(a="", b="a", c="a", d="bc"), "it refuses two branches that meet again.")
    expect(accepts(b="a", a=""), "it refuses a task that is listed before its dependency.")


@exercise
def pays_once(run_with_retries: RunWithRetries) -> None:
    def run(name: str, outages: int, attempts: int) -> tuple[GraphResult | None, Meter]:
        def flaky(request: Request) -> Answer:
            tries = len(meter.of("summarise"))
            expect(tries <= attempts, f"it keeps trying after {attempts} attempts.")
            if request.system == roles.SUMMARISE and tries < outages:
                raise ConnectionError("the model is down")
            return stand_in_reply(request)

        release = sample(name)
        with Meter() as meter, contextlib.suppress(ConnectionError):
            tasks, prompt = release_tasks(release), to_prompt(release)
            result = run_with_retries(tasks, stand_in(flaky), prompt, attempts)
            expect(outages < attempts, "every attempt failed, and the caller got no error.")
            return result, meter
        return None, meter

    tries = len(run("both", outages=9, attempts=2)[1].of("summarise"))
    expect(tries == 2, f"allowed two attempts, it made {tries}.")
    result, meter = run("bugfix", outages=2, attempts=3)
    if result is None:
        raise NotYet("it gave up, though the third of three attempts would have worked.")
    notes = str(result.results["format_notes"])
    expect(score_sample(notes, "bugfix").total == 1, "it resumed the run of another release.")
    paid = len(meter.of("extract_changes"))
    expect(paid == 1, f"extract_changes was paid for {paid} times.")
    expect(result.status.name == "COMPLETED", f"the run finished, but says {result.status.name}.")
