import itertools
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from strands import Agent, tool

from helpers.inbox import DESCRIPTIONS, Task, report, sample_inbox, supervisor
from helpers.inbox import team as staff
from helpers.inbox.supervisor import (
    Attempt,
    Outcome,
    Review,
    new_supervisor,
    supervise,
    supervise_twice_if_unsure,
    with_confidence,
)
from helpers.inbox.team import hire, hire_team
from helpers.kit import Meter, ToolCall, scripted
from tests.taught import assert_taught

BLOG = "Draft a blog post about the move."
MISROUTED = "Reword the error on the checkout page so that it sounds friendly."


def tools_for(descriptions):
    return [member.as_tool() for member in hire_team(descriptions)]


def tried(outcome):
    return [(attempt.specialist, attempt.review.passed) for attempt in outcome.attempts]


def test_the_lesson_teaches_the_code_that_helpers_keeps(definitions_of):
    names = "new_supervisor Review review Attempt end_turn try_once Outcome supervise"
    taught = [getattr(supervisor, name) for name in names.split()]
    taught += [with_confidence, supervise_twice_if_unsure, hire, hire_team]
    assert_taught("07_supervisor", *taught)
    lesson = definitions_of("07_supervisor")
    assert lesson.DESCRIPTIONS == staff.DESCRIPTIONS
    assert (lesson.SUPERVISE, lesson.REVIEW) == (supervisor.SUPERVISE, supervisor.REVIEW)


def test_editing_a_description_changes_the_routing(team):
    swapped = DESCRIPTIONS | {"writer": DESCRIPTIONS["coder"], "coder": DESCRIPTIONS["writer"]}
    assert tried(supervise(BLOG, team)) == [("writer", True)]
    assert tried(supervise(BLOG, tools_for(swapped))) == [("coder", False)]
    assert tried(supervise(BLOG, tools_for(DESCRIPTIONS | {"writer": "A colleague."}))) == []


def test_names_play_no_part_in_routing():
    names = dict(zip(DESCRIPTIONS, reversed(DESCRIPTIONS), strict=True))
    renamed = [member.as_tool(name=names[member.name]) for member in hire_team(DESCRIPTIONS)]
    assert tried(supervise(BLOG, renamed)) == [(names["writer"], True)]


def test_a_new_specialist_is_reached(team):
    task = "Prune the roses in the courtyard."
    gardener = hire("gardener", "Tends roses and lawns.", "Prune roses in late winter.")
    assert supervise(task, team).answer is None
    assert tried(supervise(task, [*team, gardener.as_tool()])) == [("gardener", True)]


def test_an_agent_with_no_rule_is_reached_but_does_not_pass_by_quoting_the_task():
    gardener = Agent(name="gardener", description="Tends roses.", model=staff.model)
    outcome = supervise("Prune the roses in the courtyard.", [gardener.as_tool()])
    assert tried(outcome) == [("gardener", False)]


def test_the_review_catches_a_misroute(team):
    assert tried(supervise(MISROUTED, team)) == [("coder", False), ("writer", True)]


def test_the_review_catches_a_shallow_answer():
    shallow = hire("writer", DESCRIPTIONS["writer"], "Be helpful.")
    assert tried(supervise(BLOG, [shallow.as_tool()])) == [("writer", False)]


def test_the_plain_supervisor_tries_again_and_sends_a_refined_task(team):
    with Meter() as meter:
        answer = str(new_supervisor(team)(f"Hello! {MISROUTED} Many thanks."))
    assert [call.agent for call in meter.calls][1::2] == ["coder", "writer"]
    assert meter.of("writer")[0].request.prompt == MISROUTED
    assert answer.strip() == meter.of("writer")[0].reply.text


@pytest.mark.parametrize("wrap", [Agent.as_tool, with_confidence])
@pytest.mark.parametrize("bound", [1, 3, 5])
def test_a_specialist_that_always_raises_ends_in_a_bounded_reported_failure(wrap, bound):
    broken = hire("writer", DESCRIPTIONS["writer"], "")
    broken.model = scripted(ConnectionError("out of ink"))
    with Meter() as meter:
        outcome = supervise(BLOG, [wrap(broken)], max_attempts=bound)
    assert tried(outcome) == [("writer", False)] * bound
    assert len(meter.calls) == 2 * bound
    assert outcome.answer is None
    assert "out of ink" in str(outcome)
    assert str(outcome).endswith("No answer: none passed.")


def test_a_specialist_that_is_always_rejected_never_has_its_answer_returned(monkeypatch):
    stubborn = scripted(ToolCall("writer", {"input": BLOG}))
    monkeypatch.setattr(
        supervisor,
        "new_supervisor",
        lambda tools: Agent(model=stubborn, tools=tools, callback_handler=None),
    )
    useless = hire("writer", "Writes.", "")
    useless.model = scripted("Lorem ipsum.")
    outcome = supervise(BLOG, [useless.as_tool()])
    assert tried(outcome) == [("writer", False)] * 3
    assert outcome.answer is None
    assert "Lorem" not in str(outcome)


def test_a_passing_error_is_retried():
    attempts = itertools.count()

    @tool
    def writer(task: str) -> str:
        """Drafts blog posts."""
        if next(attempts) == 0:
            raise TimeoutError("busy")
        return "Here is the blog post."

    assert tried(supervise(BLOG, [writer])) == [("writer", False), ("writer", True)]


@pytest.mark.parametrize("reply", ["Looks fine to me!", ToolCall("Review", {"passed": "perhaps"})])
def test_no_verdict_is_a_fail(monkeypatch, reply):
    monkeypatch.setattr(supervisor, "model", scripted(lambda request: reply, lambda request: reply))
    with Meter() as meter:
        assert not supervisor.review(BLOG, "A blog post.").passed
    assert len(meter.calls) <= 2


def test_a_task_that_fits_no_one_costs_one_call(team):
    with Meter() as meter:
        outcome = supervise("Water the plants.", team)
    assert (outcome.attempts, outcome.answer, len(meter.calls)) == ([], None, 1)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 10))))
def test_an_outcome_answers_only_with_its_best_pass(verdicts):
    attempts = [
        Attempt("a", f"{passed} {score}", Review(reason="", passed=passed, score=score))
        for passed, score in verdicts
    ]
    passes = [score for passed, score in verdicts if passed]
    assert Outcome(attempts).answer == (f"True {max(passes)}" if passes else None)


def test_labels_never_reach_a_model(team):
    def requests(labels):
        with Meter() as meter:
            report.run_inbox([Task(MISROUTED, labels)], partial(supervise, tools=team))
        return [str(call.request) for call in meter.calls]

    assert requests(("coder",)) == requests(("writer",)) == requests(())


def test_tokens_by_specialist_add_up_to_what_the_sdk_counted(team, monkeypatch):
    counted = []
    invoke = Agent.__call__

    def counting(agent, *args, **options):
        result = invoke(agent, *args, **options)
        counted.append(result.invocation_context.usage["totalTokens"])
        return result

    monkeypatch.setattr(Agent, "__call__", counting)
    with Meter() as meter:
        results = report.run_inbox(sample_inbox("tuning"), partial(supervise, tools=team))
    table = report.by_specialist(results, meter)
    assert set(table.index) == {*DESCRIPTIONS, "supervisor", "reviewer"}
    assert table["tokens"].sum() == results["tokens"].sum() == meter.tokens == sum(counted)


def test_the_reports_count_each_kind_of_ending(team):
    tasks = [
        Task(MISROUTED, ("writer",)),
        Task(BLOG, ("planner", "writer")),
        Task(BLOG, ("planner",)),
        Task("Water the plants.", ("nobody",)),
        Task("Water the plants.", ("coder",)),
        Task(BLOG),
    ]
    with Meter() as meter:
        results = report.run_inbox(tasks, partial(supervise, tools=team))
    card = report.scorecard(results)
    assert card.loc["first choice"].tolist() == [2, 2, 1, 0.4]
    assert card.loc["after review"].tolist() == [3, 1, 1, 0.6]
    cells = report.confusion(results).stack()
    assert cells[cells > 0].to_dict() == {
        ("writer", "writer"): 2,
        ("planner", "writer"): 1,
        ("nobody", "nobody"): 1,
        ("coder", "nobody"): 1,
    }
    rates = report.by_specialist(results, meter)["rejection_rate"].dropna()
    assert rates.to_dict() == {"coder": 1, "writer": 0}


def test_an_inbox_with_no_labels_and_no_takers_is_reported_without_a_score(team):
    with Meter() as meter:
        results = report.run_inbox([Task("Water the plants.")], partial(supervise, tools=team))
    assert report.scorecard(results)["accuracy"].isna().all()
    assert report.confusion(results).to_numpy().sum() == 0
    assert report.by_specialist(results, meter)["tokens"].sum() == meter.tokens


def test_the_sweep_equals_real_runs_at_each_threshold():
    tools = [with_confidence(member) for member in hire_team(DESCRIPTIONS)]

    def run(threshold):
        handle = partial(supervise_twice_if_unsure, tools=tools, threshold=threshold)
        return report.run_inbox(sample_inbox("tuning"), handle)

    sweep = report.sweep(run(0), run(2), [0, 0.5, 0.7])
    assert sweep["usd_per_100"].diff().min() > 0
    for threshold in (0.5, 0.7):
        real = run(threshold)
        assert sweep["usd_per_100"][threshold] == pytest.approx(100 * real["usd"].mean())
        assert sweep["accuracy"][threshold] == report.scorecard(real)["accuracy"]["after review"]
