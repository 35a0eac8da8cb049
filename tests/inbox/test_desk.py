"""Lesson 07's desk, run from the lesson's own cells, and the report on its routers."""

import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from strands.types.exceptions import MaxTokensReachedException

from helpers import inbox
from helpers.errors import CourseError
from helpers.inbox import TEAM, Task, desk
from helpers.inbox.report import interval
from helpers.kit import Meter, Reply, Stopped, ToolCall, scripted
from helpers.models import stand_in, stand_in_reply
from tests.inbox.lesson_code import definitions_of
from tests.resuming import assert_resumes
from tests.taught import assert_taught

EMAIL, CRASH, PLANTS = "Edit this email.", "Fix the crash.", "Water the roses."
CUT = MaxTokensReachedException("cut")


@pytest.fixture(scope="module")
def lesson():
    return definitions_of("07_supervisor", stand_in())


@pytest.fixture(params=["route_by_tool", "route_by_choice"])
def router(lesson, request):
    return getattr(lesson, request.param)


def except_for(role, reply):
    """The stand-in, but for the agent whose system prompt starts with `role`."""

    def rule(request):
        if not request.system.startswith(role):
            return stand_in_reply(request)
        if isinstance(reply, Exception):
            raise reply
        return reply

    return stand_in(rule)


def tried(attempts):
    return [(each.route.choice, each.review and each.review.passed) for each in attempts]


def test_the_lesson_teaches_the_code_that_helpers_keeps(lesson):
    names = "hire Route ask_directly route_by_choice Review review Attempt try_once supervise"
    assert_taught("07_supervisor", *(getattr(desk, name) for name in names.split()))
    for name in ("TEAM", "FOR_NOBODY", "CHOOSE", "REVIEW"):
        assert getattr(lesson, name) == getattr(desk, name)


def test_descriptions_do_the_routing(router):
    swapped = TEAM | {"writer": TEAM["coder"], "coder": TEAM["writer"]}
    assert router(EMAIL, TEAM, stand_in()).choice == "writer"
    assert router(EMAIL, swapped, stand_in()).choice == "coder"
    assert router(PLANTS, TEAM, stand_in()).choice == "nobody"
    assert router(PLANTS, TEAM | {"gardener": "Tends roses."}, stand_in()).choice == "gardener"


def test_routing_costs_one_call(router):
    with Meter() as meter:
        router(EMAIL, TEAM, stand_in())
    assert len(meter.calls) == 1


def test_stop_ends_a_router_that_is_waiting_for_its_model(router):
    with Meter() as meter, pytest.raises(Stopped):
        threading.Timer(0.1, meter.stop).start()
        router(EMAIL, TEAM, stand_in(delay=60))


def test_a_cut_reply_is_not_taken_for_a_choice_of_nobody(lesson):
    assert lesson.route_by_tool(EMAIL, TEAM, scripted(CUT)).choice == "unreadable"
    assert lesson.route_by_choice(EMAIL, TEAM, scripted('{"need": "an')).choice == "unreadable"


def test_a_route_to_nobody_keeps_the_models_own_words(lesson):
    words = "We do not water plants."
    assert lesson.route_by_tool(PLANTS, TEAM, scripted(words)).reason == words
    form = ToolCall("Choice", {"need": words, "choice": "nobody", "confidence": 90})
    assert words in lesson_shows(lesson, scripted(form), PLANTS)[1]


def lesson_shows(lesson, model, message):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lesson, "model", model)
        return lesson.show_route(message)


def test_two_specialists_called_at_once_are_both_named_and_neither_is_paid(lesson):
    both = Reply(tool_calls=tuple(ToolCall(name, {"input": "Go."}) for name in ("writer", "coder")))
    with Meter() as meter:
        route = lesson.route_by_tool(EMAIL, TEAM, scripted(both))
    assert (route.choice, route.reason) == ("writer", "It called writer and coder.")
    assert [call.agent for call in meter.calls] == ["supervisor"]


def test_every_draft_that_is_paid_for_is_reviewed_and_kept_and_drawn(monkeypatch):
    model = except_for("You are the coder", "Lorem ipsum.")
    with Meter() as meter:
        attempts = desk.supervise("Fix the error in this email.", TEAM, model)
    assert tried(attempts) == [("coder", False), ("writer", True)]
    drafts = [call.reply.text for call in meter.calls if call.agent in TEAM]
    assert [attempt.draft for attempt in attempts] == drafts
    assert str(attempts[0]) in meter.of("writer")[0].request.prompt
    monkeypatch.setattr("helpers.kit.draw_diagram", lambda edges, path: path, raising=False)
    called = [call.agent.replace("agent", "router") for call in meter.calls]
    assert inbox.draw_route(TEAM, attempts) == called


@pytest.mark.parametrize("bound", [1, 2, 5])
def test_a_draft_that_is_always_rejected_is_never_the_answer(bound):
    def rule(request):
        if request.tool("Choice"):
            return ToolCall("Choice", {"need": "", "choice": "writer", "confidence": 1})
        return stand_in_reply(request) if request.tools else "Lorem ipsum."

    with Meter() as meter:
        attempts = desk.supervise(EMAIL, TEAM, stand_in(rule), max_attempts=bound)
    assert tried(attempts) == [("writer", False)] * bound
    assert len(meter.calls) == 3 * bound
    assert {attempt.answer for attempt in attempts} == {None}


def test_an_answer_cut_short_is_a_failed_attempt():
    first, *_ = desk.supervise(EMAIL, TEAM, except_for("You are the writer", CUT))
    assert (first.answer, first.review.reason) == (None, "The answer was cut short.")


@pytest.mark.parametrize("reply", ["Fine by me!", ToolCall("Review", {"passed": "perhaps"}), CUT])
def test_no_verdict_is_a_fail(reply):
    with Meter() as meter:
        assert not desk.review(EMAIL, "An email.", except_for("You review", reply)).passed
    assert len(meter.calls) <= 2


def test_a_task_that_fits_no_one_costs_one_call():
    with Meter() as meter:
        assert tried(desk.supervise(PLANTS, TEAM, stand_in())) == [("nobody", None)]
    assert len(meter.calls) == 1


def test_only_the_wrapper_that_passes_on_the_context_reports_all_its_tokens(lesson):
    plain, counted = map(lesson.tokens_with, (lesson.coders, lesson.counted_coders))
    assert plain["reported"] < plain["billed"] == counted["reported"] == counted["billed"]


def test_the_team_of_coders_resumes(lesson):
    assert_resumes(lambda: lesson.wire_coders(stand_in()), CRASH)


def test_labels_never_reach_a_model(router):
    def requests(label):
        with Meter() as meter:
            inbox.route_all([Task(EMAIL, (label,))], router, TEAM, stand_in())
        return [str(call.request) for call in meter.calls]

    assert requests("coder") == requests("writer")


def test_the_report_counts_each_kind_of_choice():
    tasks = [
        Task(EMAIL, ("writer",)),
        Task(EMAIL, ("planner", "writer")),
        Task(EMAIL, ("planner",)),
        Task(PLANTS, ("nobody",)),
        Task(PLANTS, ("coder",)),
        Task(EMAIL),
    ]
    with Meter() as meter:
        routes = inbox.route_all(tasks, desk.route_by_choice, TEAM, stand_in())
    score = inbox.score_routes(routes)
    assert score[["tasks", "right", "by_the_stand_in"]].tolist() == [5, 0.6, 5]
    assert routes["tokens"].sum() == meter.tokens
    cells = inbox.confusion(routes).stack()
    assert cells[cells > 0].to_dict() == {
        ("writer", "writer"): 2,
        ("planner", "writer"): 1,
        ("nobody", "nobody"): 1,
        ("coder", "nobody"): 1,
    }


def test_tasks_with_no_labels_cannot_be_scored():
    with pytest.raises(CourseError, match="No task has a label"):
        inbox.route_all([Task(EMAIL)], desk.route_by_choice, TEAM, stand_in())


def test_the_interval_is_wilsons():
    assert interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


@given(st.integers(0, 500), st.integers(0, 500))
def test_an_interval_holds_its_share(hits, misses):
    if trials := hits + misses:
        low, high = interval(hits, trials)
        assert 0 <= low <= hits / trials + 1e-12 <= high + 2e-12 <= 1 + 2e-12
