"""Lessons 01 to 03: their graphs resume, edits get a reason, and the prose fits the outputs."""

import ast
import re
from types import SimpleNamespace

import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell
from strands.multiagent import Status

from helpers import kit, releases
from helpers.models import stand_in, stand_in_reply
from helpers.paths import NOTEBOOKS
from helpers.releases import swarm
from tests.lessons import code_cells, printed, read, solutions
from tests.resuming import assert_resumes

WORKFLOW, GRAPH, JOINS = (
    NOTEBOOKS / f"{name}.ipynb" for name in ("01_workflow", "02_graph", "03_or_vs_and")
)
WIRINGS = "obvious both_edges all_complete_on_one all_complete_on_both waits waits_and_is_woken"
WIRINGS = [*WIRINGS.split(), "joined", "reviewed_by_hand", "reviewed_and_joined"]


def taught_in(lesson):
    """The lesson's imports, functions, classes and type aliases, with none of its runs."""
    names = {"__name__": "lesson"}
    for cell in code_cells(read(lesson)):
        for node in ast.parse(cell.source).body:
            is_alias = isinstance(node, ast.Assign) and re.match("[A-Z]", ast.unparse(node))
            kinds = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef
            if is_alias or isinstance(node, kinds):
                exec(ast.unparse(node), names)
    return SimpleNamespace(**names)


def assert_resumes_on(name, make_graph):
    assert_resumes(make_graph, releases.task_for(releases.sample(name)), limits=releases.LIMITS)


def test_the_task_list_resumes():
    lesson = taught_in(WORKFLOW)
    tasks = lesson.release_tasks(releases.sample())
    assert_resumes_on("both", lambda: lesson.as_graph(tasks, stand_in()))


@pytest.mark.parametrize("name", ["bugfix", "both"])
def test_the_branching_graphs_resume(name):
    lesson, model = taught_in(GRAPH), stand_in()
    by_word = lambda: lesson.wire(lesson.word_check(model), lesson.says_breaking, model)  # noqa: E731
    assert_resumes_on(name, by_word)
    assert_resumes_on(name, lambda: lesson.build_graph(model))


@pytest.mark.parametrize("learns", [True, False])
def test_the_review_loop_resumes_in_any_round(learns):
    lesson = taught_in(GRAPH)

    def make_graph():
        graph = lesson.build_graph(stand_in())
        script = [lesson.careless, stand_in_reply] if learns else [lesson.careless]
        graph.nodes["editor"].executor.model = kit.scripted(*script)
        return graph

    assert_resumes_on("both", make_graph)


@pytest.mark.parametrize("name", ["bugfix", "breaking"])
@pytest.mark.parametrize("wiring", WIRINGS)
def test_every_wiring_resumes(wiring, name):
    lesson = taught_in(JOINS)

    def make_graph():
        graph = lesson.release_graph(getattr(lesson, wiring), stand_in())
        if "reviewer" in graph.nodes:
            graph.nodes["reviewer"].executor.model.delay = 0
        return graph

    assert_resumes(make_graph, releases.task_for(releases.sample(name)))


def test_the_sketches_resume():
    lesson = taught_in(JOINS)
    for edges in (["ab", "ac", "bz", "cz"], ["ab", "ac", "bz", "cd", "dz"]):
        assert_resumes(lambda edges=edges: lesson.sketch(edges), "Go.")


@pytest.mark.parametrize("name", ["bugfix", "both"])
def test_a_graph_with_a_swarm_for_a_stage_resumes(name):
    model = stand_in()
    assert_resumes_on(name, lambda: swarm.build_nested(swarm.drafting_stage(model), model))


def cell_with(notebook, text):
    return next(cell for cell in code_cells(notebook) if text in cell.source)


def after_edits(lesson, edits):
    """Run the lesson, then each edit with the cells named after it, then the solutions.

    An edit is (old, new, *cells), and a cell is named by a piece of its source.
    """
    notebook = read(lesson)
    cells = [cell for cell in code_cells(notebook) if "run_unguarded" not in cell.source]
    runs = {}
    for name, (old, new, *later) in edits.items():
        original = cell_with(notebook, old).source
        sources = [original.replace(old, new), *(cell_with(notebook, t).source for t in later)]
        runs[name] = [new_code_cell(source) for source in sources]
        runs[name, "solved"] = [new_code_cell(source) for source in solutions(lesson)]
        cells += [*runs[name], *runs[name, "solved"], new_code_cell(original)]
    notebook.cells = cells
    NotebookClient(notebook, timeout=300, allow_errors=True).execute(cwd=str(NOTEBOOKS))
    return {name: "\n".join(map(shown, cells)) for name, cells in runs.items()}


def shown(cell):
    return printed(cell) + "".join(line for o in cell.outputs for line in o.get("traceback", ()))


RUN, GRAPH_RUN, REPORT = "with kit.Meter() as meter", "slow = course_model", "def report"
REAL = "def run_for_real"
EDITS = {
    WORKFLOW: {
        "no rule for the agent 'summarise'": ("releases.roles.SUMMARISE", '"Sum it up."', RUN),
        "invalid dependency: sumarise": ('["summarise"])', '["sumarise"])', RUN, REAL),
        "form a cycle": ("what, after=[]", 'what, after=["format_notes"]', RUN, REAL),
    },
    GRAPH: {
        "no rule for the agent 'breaking_check', so": (
            "role = releases.roles.BREAKING_CHECK",
            'role = "Is it safe?"',
            GRAPH_RUN,
        ),
        "no rule for the agent 'breaking_check'": (
            "system_prompt=releases.roles.BREAKING_CHECK",
            'system_prompt="Is it safe?"',
            "LIMITS = ",
        ),
        "5 model calls": (
            "    builder.set_entry_point",
            '    builder.add_node(Agent(kit.scripted("Hi"), callback_handler=None), "tweet")\n'
            '    builder.add_edge("editor", "tweet")\n    builder.set_entry_point',
            GRAPH_RUN,
        ),
        "The editor never ran": ('builder.add_edge("changelog", "editor")', "", "careless", REPORT),
    },
    JOINS: {
        "The editor never ran": (
            'def both_edges(builder: GraphBuilder) -> None:\n    builder.add_edge("changelog", "editor")',  # noqa: E501
            "def both_edges(builder: GraphBuilder) -> None:",
            "graph, twice",
            "edits = ",
        ),
    },
}


@pytest.mark.parametrize("lesson", EDITS, ids=lambda lesson: lesson.stem)
def test_an_edit_gets_a_result_or_a_reason_and_spoils_no_exercise(lesson):
    output = after_edits(lesson, EDITS[lesson])
    for expected in EDITS[lesson]:
        assert expected in output[expected]
        assert "Traceback" not in output[expected], output[expected]
        assert output[expected, "solved"].count("Correct.") == len(solutions(lesson))
    if lesson == WORKFLOW:
        assert "lanternfish" not in output["invalid dependency: sumarise"] + output["form a cycle"]


def test_a_stopped_workflow_calls_no_more_and_stays_off_the_next_bill():
    notebook = read(WORKFLOW)
    cells = code_cells(notebook)
    run = cell_with(notebook, RUN)
    stop_twice = """
import os, signal, time
def stop(request):
    sent.append(request)
    if len(sent) == 1:
        for _ in range(2):
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(0.2)
    return "Done."
sent = []
"""
    stopped = new_code_cell(run.source.replace("course_model(delay=1)", "stand_in(stop)"))
    count = new_code_cell("len(sent)")
    notebook.cells = [*cells[: cells.index(run)], new_code_cell(stop_twice), stopped, run, count]
    NotebookClient(notebook, timeout=300, allow_errors=True).execute(cwd=str(NOTEBOOKS))
    assert "KeyboardInterrupt" in shown(stopped)
    assert "This cell: 4 model calls" in shown(run)
    assert shown(count) == "1"


def stored(lesson, text):
    return printed(cell_with(read(lesson), text))


def dollars(output):
    return float(re.findall(r"\$([\d.]+)", output)[-1])


def test_what_lesson_01_concludes():
    assert "Same notes: True" in stored(WORKFLOW, "Same notes")
    assert dollars(stored(WORKFLOW, "Same notes")) > dollars(stored(WORKFLOW, RUN))
    assert "second run: FAILED, after calls by ['format_notes', 'summarise']" in stored(
        WORKFLOW, "fail_then_resume(with_session)"
    )
    assert "second run: COMPLETED, after calls by ['format_notes', 'summarise']" in stored(
        WORKFLOW, "fail_then_resume(kit.resumable)"
    )


def test_what_lesson_01_says_of_the_real_model():
    whole, short = stored(WORKFLOW, REAL), stored(WORKFLOW, "run_for_real(releases.trimmed")
    assert re.search(r"prefetch.*BREAKING CHANGE: Drop support.*token limit", whole, re.DOTALL)
    assert "fetch_all" in "".join(releases.sections(short)["Fixes"])
    assert "prefetch" not in short and dollars(short) < dollars(whole)


def test_what_lesson_02_concludes():
    assert re.search(r"bugfix +CLEAN.*bugfix +True", stored(GRAPH, "guide ran"), re.DOTALL)
    assert re.search(r"prompt: .*99.*billing never ran", stored(GRAPH, "Refund me"), re.DOTALL)
    assert stored(GRAPH, "def careless").count("The editor was told") == 1
    rounds = [int(n) for n in re.findall(r"editor +(\d+)", stored(GRAPH, "meter.table()"))]
    assert rounds[0] < rounds[1] < rounds[2]
    assert re.search(r"notes: .*Missing under.*FAILED", stored(GRAPH, "stuck = "), re.DOTALL)
    rows = re.findall(r"(\w+) +No edge left to follow +(\w+) +(\S+) +(\S+)", stored(GRAPH, REPORT))
    assert [name for name, guide, *_ in rows if guide == "True"] == ["breaking", "both"]
    assert [name for name, _, own, mended in rows if own < mended] == ["security", "both"]


def test_what_lesson_02_says_of_the_real_model():
    assert re.search(r"release notes.*```json.*FAILED", stored(GRAPH, "plain=True"), re.DOTALL)
    verdicts = stored(GRAPH, "verdicts = ")
    assert re.findall(r"(\w+) +breaking=True", verdicts) == ["breaking", "both"]
    assert len(re.findall(r"\b[0-9a-f]{7}\b", re.search("both .*", verdicts)[0])) == 5
    flagged = re.findall(r"(\w+) +(?:removal|replacement) +(.*)", stored(GRAPH, "def kind_of"))
    assert [title for name, title in flagged if name == "unmarked"] == ["Raise on error statuses"]
    assert {"bugfix", "security"} <= {name for name, _ in flagged}


def test_what_lesson_03_concludes():
    early = stored(JOINS, "real_editor = ")
    assert "## Breaking changes" in early and "Migration" not in early

    lesson = taught_in(JOINS)
    right = []
    for wiring in WIRINGS[:-2]:
        runs = [lesson.run(getattr(lesson, wiring), name) for name in releases.SAMPLES]
        assert {graph.state.status for graph, _ in runs} == {Status.COMPLETED}
        right += [wiring] * all(len(meter.of("editor")) == 1 for _, meter in runs)
    assert right == ["waits_and_is_woken", "joined"]

    notes = kit.reply_of(lesson.run(lesson.obvious, "breaking")[0].state, "editor")
    assert list(releases.sections(notes))[1:] == ["Migration guide"]

    _, meter = lesson.run(lesson.reviewed_by_hand, "breaking", delay=0.01)
    new_guide = meter.of("migration_guide")[1].end
    assert [call.start < new_guide for call in meter.of("editor")[1:]] == [True, True, False]
