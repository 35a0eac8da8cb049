"""Boxes and arrows, with the path that a run took."""

import itertools
import math
import textwrap
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter

from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from .meter import Meter
from .pictures import BLUE, GREY, INK, RED, Picture, canvas, failures_in, fitted, keep_as_text

Edge = tuple[str, str]
Positions = dict[str, tuple[float, float]]  # As fractions of the picture.
BOX_INCHES = (1.55, 0.56)
LINE_INCHES = 0.17
TITLE_INCHES = 0.32
MOST_LISTED_STEPS = 3


@dataclass(frozen=True)
class Diagram:
    nodes: Sequence[str]
    edges: Sequence[Edge]
    steps: Sequence[Sequence[str]] = ()  # The nodes of one step ran side by side.
    taken: Collection[Edge] = ()
    conditional: Collection[Edge] = ()
    failed: Collection[str] = ()
    notes: Mapping[str, str] = field(default_factory=dict)
    ring: bool = False
    title: str = ""
    problem: str = ""  # Why the run stopped short, or cannot start.

    @property
    def path(self) -> list[str]:
        return [node for step in self.steps for node in step]

    @property
    def heading_inches(self) -> float:
        return TITLE_INCHES + LINE_INCHES * len(fitted(self.problem).splitlines())

    @property
    def boxes_inches(self) -> float:
        if self.ring:
            return 1.58 if len(self.nodes) <= 2 else max(2.68, 0.5 * len(self.nodes))
        rows = max(map(len, columns(self.nodes, self.edges)), default=0)
        return max(1.78, 0.28 + 0.75 * rows)

    def described(self, description: str) -> str:
        """A picture's alt text, for readers who get only that."""
        return f"{description}. {self.problem}" if self.problem else description


def draw_diagram(
    edges: Sequence[Edge],
    path: Sequence[str | Sequence[str]] | Meter = (),
    *,
    notes: Mapping[str, str] | None = None,
    ring: bool = False,
    title: str = "",
    ax: Axes | None = None,
) -> Picture:
    """Draw a design that is plain Python rather than a Graph or a Swarm.

    `path` lists who ran, with an inner list for those that ran side by side. A meter will do too.
    """
    if isinstance(path, Meter):
        steps, problem = _overlapping(path), failures_in(path)
        failed = [name for name, call in {c.agent: c for c in path.calls}.items() if call.error]
    else:
        steps, problem, failed = [[s] if isinstance(s, str) else [*s] for s in path], "", []
    last = {node: number for number, step in enumerate(steps) for node in step}
    first = {node: number for number, step in reversed([*enumerate(steps)]) for node in step}
    diagram = Diagram(
        nodes=list(dict.fromkeys(itertools.chain(*edges, *steps))),
        edges=edges,
        steps=steps,
        taken=[(a, b) for a, b in edges if a in first and b in last and first[a] < last[b]],
        failed=failed,
        notes=notes or {},
        ring=ring,
        title=title,
        problem=problem,
    )
    return draw(diagram, ax)


def _overlapping(meter: Meter) -> list[list[str]]:
    steps: list[list[str]] = []
    end = -math.inf
    for call in meter.calls:
        if call.start >= end:
            steps.append([])
        steps[-1].append(call.agent)
        end = max(end, call.end)
    return steps


def draw(diagram: Diagram, ax: Axes | None = None) -> Picture:
    is_own_picture = ax is None
    height = diagram.heading_inches + diagram.boxes_inches
    description = diagram.described("who can follow whom, and who ran")
    figure, ax = canvas(ax, description, height, layout=None)
    if is_own_picture:
        ax.set_position((0.01, 0.01, 0.98, diagram.boxes_inches / height - 0.01))
    inches = (ax.bbox.width / figure.dpi, ax.bbox.height / figure.dpi)
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.set_axis_off()
    problem = fitted(diagram.problem, inches[0] / 0.98)
    above = 6 + 72 * LINE_INCHES * len(problem.splitlines())
    ax.set_title(diagram.title, loc="left", y=1, pad=above)
    ax.text(0, 1, problem, color=RED, size=9, va="bottom")
    layers = columns(diagram.nodes, diagram.edges)
    at = in_a_ring(diagram.nodes) if diagram.ring else left_to_right(layers)
    width = min(BOX_INCHES[0] / inches[0], 1 if diagram.ring else 0.76 / max(len(layers), 1))
    size = (width, BOX_INCHES[1] / inches[1])
    boxes = {node: _box(ax, diagram, node, at[node], size, inches) for node in diagram.nodes}
    for edge in diagram.edges:
        a, b = edge
        taken = edge in diagram.taken
        if a == b:  # Round the box's top right corner.
            right, top = at[a][0] + size[0] / 2, at[a][1] + size[1] / 2
            ends, bend = ((right - 0.22 / inches[0], top), (right, top - 0.22 / inches[1])), -1.7
        else:
            ends, bend = (at[a], at[b]), _bend(diagram, edge, at, inches)
        ax.add_artist(
            FancyArrowPatch(
                *ends,
                patchA=None if a == b else boxes[a],
                patchB=None if a == b else boxes[b],
                arrowstyle="-|>",
                mutation_scale=14,
                connectionstyle=f"arc3,rad={bend}",
                color=BLUE if taken else "#BBBBBB" if diagram.steps else GREY,
                linewidth=2 if taken else 1,
                linestyle=(0, (3, 2)) if edge in diagram.conditional else "-",
                zorder=2 if taken else 1,
                clip_on=False,
            )
        )
    if diagram.conditional:
        ax.text(1, 0, "dashed: has a condition", color=GREY, size=8, ha="right", va="bottom")
    keep_as_text(ax)
    return figure


def _box(
    ax: Axes,
    diagram: Diagram,
    node: str,
    centre: tuple[float, float],
    size: tuple[float, float],
    inches: Sequence[float],
) -> FancyBboxPatch:
    (x, y), (width, height) = centre, size
    steps = [str(number) for number, step in enumerate(diagram.steps, 1) if node in step]
    runs = diagram.path.count(node)
    if node in diagram.failed:
        face, edge, state = "#FBE3D3", RED, "failed"
    elif runs > MOST_LISTED_STEPS or runs > len(steps):
        face, edge, state = "#DCEEF8", BLUE, f"ran {runs} times"
    elif steps:
        face, edge, state = "#DCEEF8", BLUE, f"step{'s' * (len(steps) > 1)} {', '.join(steps)}"
    else:
        face, edge, state = "white", GREY, "did not run" if diagram.steps else ""
    box = FancyBboxPatch(
        (x - width / 2, y - height / 2),
        width,
        height,
        boxstyle="round,pad=0,rounding_size=0.01",
        mutation_aspect=inches[0] / inches[1],
        facecolor=face,
        edgecolor=edge,
        zorder=3,
    )
    ax.add_artist(box)
    points = width * inches[0] * 72
    font = min(10, points / (0.6 * max(map(len, diagram.nodes))))
    lift = 0.17 * height if state else 0
    ax.text(x, y + lift, node, ha="center", va="center", size=font, color=INK, zorder=4)
    ax.text(x, y - 0.24 * height, state, ha="center", va="center", size=8, color="#555", zorder=4)
    if note := diagram.notes.get(node):
        lines = textwrap.fill(note, max(int(points / 3.6), 8), max_lines=3, placeholder=" ...")
        ax.text(x, y - 0.58 * height, lines, ha="center", va="top", size=8, color="#555", zorder=4)
    return box


def _bend(diagram: Diagram, edge: Edge, at: Positions, inches: Sequence[float]) -> float:
    """Curve an arrow that would lie on its opposite, or pass through another box."""
    (x1, y1), (x2, y2) = at[edge[0]], at[edge[1]]
    length = max(((x2 - x1) * inches[0]) ** 2 + ((y2 - y1) * inches[1]) ** 2, 0.01) ** 0.5
    is_blocked = any(
        min(x1, x2) + 0.01 < x < max(x1, x2) - 0.01
        and abs(y1 + (y2 - y1) * (x - x1) / (x2 - x1) - y) * inches[1] < 0.7 * BOX_INCHES[1]
        for x, y in at.values()
    )
    if is_blocked:
        rise = 0.3 + 0.075 * length  # In inches: a longer arrow arches over a shorter one.
        side = 1 if min(y1, y2) < 0.49 and x1 < x2 else -1  # From a low box, go underneath.
        middle = (y1 + y2) / 2
        room = (middle if side > 0 else 1 - middle) * inches[1] - 0.08 if x1 < x2 else rise
        return float(side * 2 * min(rise, room) / length)
    return float(-0.35 / length) if edge[::-1] in diagram.edges else 0.0


def columns(nodes: Sequence[str], edges: Sequence[tuple[str, str]]) -> list[list[str]]:
    """Put each node one column after its last input. An edge that closes a loop does not count."""
    inputs: dict[str, list[str]] = {node: [] for node in nodes}
    seen: set[str] = set()

    def visit(node: str, trail: tuple[str, ...]) -> None:
        seen.add(node)
        for target in (b for a, b in edges if a == node and b not in trail):
            inputs[target].append(node)
            if target not in seen:
                visit(target, (*trail, target))

    targets = {target for _, target in edges}
    for node in sorted(nodes, key=lambda node: node in targets):
        if node not in seen:
            visit(node, (node,))
    depth: dict[str, int] = {}
    for node in TopologicalSorter(inputs).static_order():
        depth[node] = max((depth[source] + 1 for source in inputs[node]), default=0)
    by_depth = defaultdict(list)
    for node in nodes:
        by_depth[depth[node]].append(node)
    return [by_depth[number] for number in sorted(by_depth)]


def left_to_right(layers: Sequence[Sequence[str]]) -> Positions:
    return {
        node: ((column + 0.5) / len(layers), 1 - (row + 0.5) / len(layer))
        for column, layer in enumerate(layers)
        for row, node in enumerate(layer)
    }


def in_a_ring(nodes: Sequence[str]) -> Positions:
    """Clockwise, starting on the left."""
    angles = [math.pi - 2 * math.pi * number / len(nodes) for number in range(len(nodes))]
    return {
        node: (0.5 + 0.31 * math.cos(angle), 0.5 + 0.36 * math.sin(angle))
        for node, angle in zip(nodes, angles, strict=True)
    }
