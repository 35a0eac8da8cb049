"""The contest measures each shape in the same way, and reports a failed run as one."""

import asyncio
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.errors import CourseError
from helpers.kit import CapReached, Meter, Reply, ToolCall, scripted
from helpers.kit.events import blocks_of, to_events
from helpers.kit.scripts import RuleModel
from helpers.models import Timing, stand_in, stand_in_reply
from helpers.releases import problems_in, publishing, roles, sample, sections
from helpers.releases.contest import (
    FALLBACK,
    SHAPES,
    Shape,
    path_text,
    run_contest,
    samples,
    standings,
    write_managed_notes,
)
from helpers.releases.drafts import notes_by_rule
from helpers.releases.markdown import MIGRATION

pytestmark = pytest.mark.filterwarnings("ignore:workflow is deprecated")

ROLES = {
    "extract_changes": roles.EXTRACT_CHANGES,
    "link_issues": roles.LINK_ISSUES,
    "changelog": roles.CHANGELOG,
    "migration_guide": roles.MIGRATION_GUIDE,
}


def down_for(role):
    def rule(request):
        if request.system.startswith(role):
            raise ConnectionError("the model is down")
        return stand_in_reply(request)

    return stand_in(rule)


def test_no_shape_loses_what_the_rules_find_and_the_rows_add_up_to_the_bill():
    with Meter() as meter:
        runs = run_contest(samples(), stand_in())
    table = standings(runs)
    assert runs.score.tolist() == [1, 1, 1, 1, 0.5] * len(SHAPES)
    assert table.paths.tolist() == [1, 1, 1, 2, 4, 4, 2]
    assert table.calls["no model"] == 0
    assert (runs.calls.sum(), runs.tokens.sum()) == (len(meter.calls), meter.tokens)
    assert runs.usd.sum() == pytest.approx(meter.usd)


@pytest.mark.parametrize("name", SHAPES)
def test_every_shape_writes_the_guide_which_the_score_does_not_look_at(name):
    assert MIGRATION in sections(SHAPES[name].write_notes(sample("both"), stand_in()).markdown)


class Rendezvous(RuleModel):
    """Answers none of these roles until all of them are waiting."""

    def __init__(self, roles):
        super().__init__(stand_in_reply)
        self.roles, self.absent = roles, set(roles)

    async def _events(self, question):
        system_prompt = question.request.system
        self.absent.discard(system_prompt)
        async with asyncio.timeout(20):
            while system_prompt in self.roles and self.absent:
                await asyncio.sleep(0.005)
        async for event in super()._events(question):
            yield event


@pytest.mark.parametrize("name", SHAPES)
def test_the_agents_counted_as_side_by_side_are_those_that_overlap(name):
    shape = SHAPES[name]
    model = Rendezvous({ROLES[agent] for agent in shape.side_by_side})
    with Meter() as meter:
        shape.write_notes(sample("both"), model)
    calls = meter.calls
    pairs = [(a, b) for n, a in enumerate(calls) for b in calls[n + 1 :] if b.start < a.end]
    assert {call.agent for pair in pairs for call in pair} == {*shape.side_by_side}


def test_the_critical_path_counts_the_longer_of_two_parallel_agents():
    def seconds(order, side_by_side=()):
        tokens = {"m": 0, "a": 100, "b": 200}  # 1, 2 and 3 seconds.
        calls = [
            SimpleNamespace(agent=name, input_tokens=5, output_tokens=tokens[name])
            for name in order
        ]
        return Timing(0.5, 0.1, 0.01).critical_path(calls, [*side_by_side])

    assert seconds("mabm") == 7
    assert seconds("mabm", "ab") == seconds("mbam", "ab") == 5
    assert seconds("mabam", "ab") == 6
    assert seconds("mambm", "ab") == 8
    assert seconds("") == 0


def test_the_order_of_parallel_nodes_is_not_a_different_path():
    assert path_text("xbay", ["a", "b"]) == path_text("xaby", ["a", "b"]) == "x → a + b → y"


def test_a_failed_run_keeps_its_bill_and_scores_nothing():
    shapes = {"nested": SHAPES["nested"]}
    runs = run_contest(samples("both"), down_for(roles.SECURITY_ANALYST), shapes)
    assert "the model is down" in runs.error[0]
    assert runs.tokens[0] > 0
    row = standings(runs).loc["nested"]
    assert row[["score", "mended", "paths", "failed"]].tolist() == [0, 1, 0, 1]


BREAKS = "- get() raises StatusError (8e4b1d7)\n- elapsed is a timedelta (9f30c84)"
READ_WELL = f"""## Breaking changes\n{BREAKS}\n## Security\n- Refuse header injection (d17a63e)
## Other changes\n- Add head() (52c9fa0)\n- Decode gzip once (4ab7e52)"""
WITH_MODELS = {name: shape for name, shape in SHAPES.items() if name != "no model"}


def good_reader(request):
    """Takes the stand-in's turns, with the right answers for the sample `unmarked`."""
    if request.tool("Judgement"):
        flags = {"breaking": ["8e4b1d7", "9f30c84"], "security": ["d17a63e"]}
        return ToolCall("Judgement", {"ordinary": ["52c9fa0", "4ab7e52"], **flags})
    last = roles.EDITOR, roles.ONE_AGENT, *[roles.MANAGER] * bool(request.tool_results)
    return READ_WELL if request.system in last else stand_in_reply(request)


def test_a_model_that_does_the_job_beats_the_rules_and_nonsense_does_not():
    shapes = SHAPES | {"capstone": Shape(publishing.write_notes)}
    good, banana = (
        run_contest(samples("unmarked"), model, shapes).set_index("shape")
        for model in (stand_in(good_reader), scripted("banana"))
    )
    assert good.score.to_dict() == dict.fromkeys(shapes, 1) | {"no model": 0.5}
    assert banana.score.to_dict() == dict.fromkeys(shapes, 0) | {"no model": 0.5, "capstone": 0.5}
    assert (banana.mended == 0.5).all()
    assert [*banana.index[banana.error != ""]] == [*WITH_MODELS]


def forgets_its_tools(request):
    return "## Fixes\n- Fix Range requests (7b4da28)"


def is_cut(request):
    return "## Fixes\n- Fix Range requests (7b4da28)\n- CUT"


class Erratic(RuleModel):
    """Each agent behaves in the way that it was dealt when it first spoke."""

    def __init__(self, ways):
        super().__init__(stand_in_reply)
        self.ways, self.dealt = ways, {}

    async def _events(self, question):
        request = question.request
        way = self.dealt.setdefault(question.asker, self.ways[len(self.dealt) % len(self.ways)])
        reply = way(request) if callable(way) else way
        blocks = blocks_of(Reply.of(reply), request.replies_so_far)
        usage = {"inputTokens": 1, "outputTokens": 1, "totalTokens": 2}
        for event in to_events(blocks, usage, "max_tokens" if way is is_cut else None):
            yield event


WAYS = [
    *(stand_in_reply, forgets_its_tools, is_cut, "banana", "", "## Fixes\n- banana"),
    ToolCall("no_such_tool"),
    ToolCall("handoff_to_agent", {"agent_name": "nobody", "message": ""}),
    lambda request: request.prompt,
]


@pytest.mark.parametrize("name", WITH_MODELS)
def test_every_shape_ends_with_notes_or_says_that_it_fell_back(name):
    release = sample("both")

    @settings(max_examples=25)
    @given(st.lists(st.just(stand_in_reply) | st.sampled_from(WAYS), min_size=1, max_size=4))
    def holds(ways):
        run = SHAPES[name].run(release, Erratic(ways))
        assert "CUT" not in run.markdown
        assert any(commit.id in run.markdown for commit in release.commits)
        assert run.markdown.startswith(FALLBACK) == bool(run.failure)
        assert not run.failure or run.markdown.endswith(notes_by_rule(release))

    holds()


@pytest.mark.parametrize("way", WAYS[2:])
@pytest.mark.parametrize("pattern", ["workflow", "graph", "swarm"])
def test_the_notes_command_says_when_a_pattern_has_fallen_back(pattern, way):
    notes = publishing.release_notes(sample("both"), Erratic([way]), pattern)
    assert notes.stopped
    assert not problems_in(notes.markdown, sample("both"))


def test_a_manager_who_calls_nobody_is_scored_on_its_own_notes_and_then_on_the_mended_ones():
    shapes = {"manager": SHAPES["agents as tools"]}
    (row,) = run_contest(samples("both"), Erratic([forgets_its_tools]), shapes).itertuples()
    assert (row.path, row.breaking, row.security) == ("manager", False, False)
    assert row.score < 0.5 < row.mended < 1


def test_the_manager_cannot_pass_off_notes_with_a_part_missing():
    with pytest.raises(CourseError, match=r"migration_guide: .*the model is down"):
        write_managed_notes(sample("both"), down_for(roles.MIGRATION_GUIDE))


def test_a_manager_that_never_stops_is_stopped():
    def rule(request):
        return ToolCall("changelog") if request.tools else "A draft."

    with pytest.raises(CourseError, match="limit_turns"):
        write_managed_notes(sample("both"), stand_in(rule))


def test_a_manager_whose_own_call_fails_is_a_failed_row():
    shapes = {"manager": SHAPES["agents as tools"]}
    runs = run_contest(samples("both"), down_for(roles.MANAGER), shapes)
    assert "the model is down" in runs.error[0]


@pytest.mark.parametrize("name", ["Swarm", "nested", "agents as tools"])
def test_the_callers_own_cap_is_not_taken_for_a_shapes_failure(name):
    with Meter(cap_usd=0.001), pytest.raises(CapReached):
        run_contest(samples("both"), stand_in(), {name: SHAPES[name]})


def test_the_nested_path_shows_the_inside_of_the_stage():
    path = SHAPES["nested"].write_notes(sample("security"), stand_in()).path
    assert path == ("changelog_writer", "security_analyst", "editor")


class CutWhenLong(Erratic):
    """The stand-in, except that it is cut off when one prompt has both of two changes."""

    async def _events(self, question):
        is_long = all(each in question.request.prompt for each in ("a41f7e3", "7b4da28"))
        self.dealt[question.asker] = is_cut if is_long else stand_in_reply
        async for event in super()._events(question):
            yield event


@pytest.mark.parametrize("pattern", ["capstone", "workflow", "graph", "swarm"])
def test_the_notes_command_halves_a_batch_whose_reply_is_cut(pattern):
    with Meter() as meter:
        notes = publishing.release_notes(sample("both"), CutWhenLong(WAYS), pattern)
    assert any(call.cut for call in meter.calls)
    assert notes == publishing.release_notes(sample("both"), stand_in(), pattern)
