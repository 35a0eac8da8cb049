"""Change a lesson's cells as a curious learner would: python -m tests.edits 02

Each edit is made alone. Its cell runs, then every later cell and solution that depends on it. Each
must give a result, or a short message that names the cause. The rest are printed, and exit with 1.
"""

import ast
import copy
import re
import sys
from dataclasses import dataclass

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from matplotlib.figure import Figure
from matplotlib.text import Text
from strands import Agent
from strands.multiagent.graph import Graph
from traitlets.config import Config

from helpers import kit
from tests.lessons import LESSONS, code_cells, read, solutions

OWN_ROLE = "Do your best with whatever I send."
OWN_WORDS = "Tell me, please: "
NOTICES = ("has no rule for the agent", "The recording has no reply")
RAW_EXCEPTION = re.compile(r"\b(Key|Index|Attribute|Type|Name|Validation)Error\b")


@dataclass
class Shown:
    text: str
    error: BaseException | None
    unexplained: list[str]  # Why graphs failed, where the cell does not say.


class Kernel:
    def __init__(self):
        self.shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
        self.names = self.shell.user_ns
        self.names["extra_agent"] = lambda: Agent(kit.scripted("Fine."), callback_handler=None)
        self.graphs = []
        call = Graph.__call__

        def noted(graph, *args, **kwargs):
            self.graphs.append(graph)
            return call(graph, *args, **kwargs)

        Graph.__call__ = noted

    def run(self, source):
        self.graphs.clear()
        with capture_output() as output:
            result = self.shell.run_cell(source, store_history=True)
        parts = [output.stdout, *(each.data.get("text/plain", "") for each in output.outputs)]
        if isinstance(result.result, Figure):
            parts += [label.get_text() for label in result.result.findobj(Text)]
        text = " ".join(" ".join(parts).split())
        failed = [graph for graph in self.graphs if graph.state.status.name == "FAILED"]
        reasons = {" ".join(kit.why_stopped(graph).split())[:25] for graph in failed}
        return Shown(text, result.error_in_exec, [r for r in reasons if r not in text])


def edits_of(source, names):
    """(what was done, the new source) for each edit that this cell invites."""
    tree = ast.parse(source)
    inside_fstrings = {
        id(p) for n in ast.walk(tree) if isinstance(n, ast.JoinedStr) for p in n.values
    }
    shown = {id(statement.value) for statement in tree.body if isinstance(statement, ast.Expr)}
    seeds = {id(n.value) for n in ast.walk(tree) if isinstance(n, ast.keyword) and n.arg == "seed"}
    for place, node in enumerate(ast.walk(tree)):
        text = "" if id(node) in inside_fstrings | shown else _text_of(node, names)
        if text.startswith("You "):
            yield f"reword {text[:30]!r}", _replaced(tree, place, repr(OWN_ROLE))
        elif text.endswith("?") and " " in text and not text.endswith(" ?"):  # Not SQL.
            yield f"reword {text[:30]!r}", _replaced(tree, place, repr(OWN_WORDS + text))
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("system_prompt"):
            yield f"reword {ast.unparse(node)[:30]}", _replaced(tree, place, repr(OWN_ROLE))
        elif id(node) in seeds and isinstance(node, ast.Constant):
            yield f"another seed than {node.value}", _replaced(tree, place, repr(node.value + 1))
        elif _adds_an_edge(node):
            yield f"drop {ast.unparse(node)[:50]}", _replaced(tree, place, "pass")
    edges = [(place, node) for place, node in enumerate(ast.walk(tree)) if _adds_an_edge(node)]
    if edges:
        place, node = max(edges, key=lambda edge: edge[1].lineno)
        builder, last = ast.unparse(node.value.func.value), ast.unparse(node.value.args[1])
        added = (
            f"if 'extra' not in {builder}.nodes: {builder}.add_node(extra_agent(), 'extra')\n"
            f"{builder}.add_edge({last}, 'extra')"
        )
        yield f"add a node after {last}", _replaced(tree, place, f"{ast.unparse(node)}\n{added}")


def _text_of(node, names):
    if isinstance(node, ast.JoinedStr):
        node = node.values[0]
    if isinstance(node, ast.Attribute) and node.attr.isupper():
        value = eval(ast.unparse(node), names) if _names(node, ast.Load) <= names.keys() else None
    else:
        value = node.value if isinstance(node, ast.Constant) else None
    return value if isinstance(value, str) else ""


def _adds_an_edge(node):
    call = node.value if isinstance(node, ast.Expr) else None
    is_method = isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)
    return is_method and call.func.attr == "add_edge" and len(call.args) >= 2


def _replaced(tree, place, source):
    tree = copy.deepcopy(tree)
    old, new = list(ast.walk(tree))[place], ast.parse(source).body

    class Replace(ast.NodeTransformer):
        def visit(self, node):
            if node is old:
                return new if isinstance(old, ast.stmt) else new[0].value
            return self.generic_visit(node)

    return ast.unparse(Replace().visit(tree))


def _names(tree, context):
    nodes = ast.walk(tree)
    return {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, context)}


def fault_in(edit, shown, before, is_solution):
    if error := shown.error:
        is_short = hasattr(error, "_render_traceback_")
        # A lesson's own assertion, or the SDK's refusal of a graph, has the cause in its words.
        is_worded = type(error) in (AssertionError, ValueError) and len(str(error).split()) > 3
        is_expected = type(error) is type(before.error)
        return None if is_short or is_worded or is_expected else f"raised {error!r}"[:200]
    if len(RAW_EXCEPTION.findall(shown.text)) > len(RAW_EXCEPTION.findall(before.text)):
        return f"shows a raw exception: {shown.text[:200]}"
    if is_solution:
        return None if re.search("Correct.|Not yet: ", shown.text) else "gave no verdict"
    if len(shown.unexplained) > len(before.unexplained):
        return f"does not say why the graph failed: {shown.unexplained}"
    if edit.startswith("reword") and "[stand-in]" in shown.text and not _has_notice(shown):
        return None if "[stand-in]" in before.text else "passes on a reply that means nothing"
    return None


def _has_notice(shown):
    return any(notice in shown.text for notice in NOTICES)


def try_edits(lesson):
    """Yield (edit, fault or None)."""
    answers, kernel = iter(solutions(lesson)), Kernel()
    cells = []  # (source, whether it is a solution, the names before it, what it showed, made)
    for cell in code_cells(read(lesson)):
        is_solution = "exercise" in cell.metadata.get("tags", ())
        if is_solution:
            kernel.run(cell.source)
        source, before = next(answers) if is_solution else cell.source, dict(kernel.names)
        shown = kernel.run(source)
        made = {name for name, value in kernel.names.items() if before.get(name) is not value}
        cells.append((source, is_solution, before, shown, {n for n in made if n[0] != "_"}))
    for first, (source, is_solution, names, *_) in enumerate(cells):
        for edit, edited in () if is_solution else list(edits_of(source, dict(names))):
            later = [(edited, *cells[first][1:]), *cells[first + 1 :]]
            yield f"code cell {first}, {edit}", _follow(kernel, edit, later)


def _follow(kernel, edit, cells):
    changed, has_failed, was_told = {}, False, False
    for number, (source, is_solution, names, before, made) in enumerate(cells):
        is_affected = number == 0 or _names(ast.parse(source), ast.Load) & changed.keys()
        if not is_affected or (has_failed and not is_solution):  # Run All stops at an error.
            if not is_affected:
                changed = {name: value for name, value in changed.items() if name not in made}
            continue
        kernel.names.update(names | changed)
        shown = kernel.run(source)
        was_told |= _has_notice(shown)
        fault = fault_in(edit, shown, before, is_solution)
        if fault and not (was_told and fault.startswith("passes on")):
            return f"{source.strip().splitlines()[-1][:50]!r} {fault}"
        has_failed |= bool(shown.error) and not before.error
        changed |= {name: kernel.names[name] for name in made if name in kernel.names}
    return None


if __name__ == "__main__":
    (chosen,) = (lesson for lesson in LESSONS if lesson.name.startswith(sys.argv[1]))
    faults = list(try_edits(chosen))
    print(
        *(f"{edit}: {fault}\n" for edit, fault in faults if fault), f"{len(faults)} edits", sep=""
    )
    sys.exit(any(fault for _, fault in faults))
