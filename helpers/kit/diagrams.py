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

from .pictures import BLUE, GREY, INK, RED, Picture, canvas, keep_as_text

Edge = tuple[str, str]
Positions = dict[str, tuple[float, float]]  # As fractions of the picture.
BOX_INCHES = (1.55, 0.56)
MOST_LISTED_STEPS = 3


@dataclass(frozen=True)
class Diagram:
    nodes: Sequence[str]
    edges: Sequence[Edge]
    path: Sequence[str] = ()  # The nodes that ran, in order.
    taken: Collection[Edge] = ()
    conditional: Collection[Edge] = ()
    failed: Collection[str] = ()
    notes: Mapping[str, str] = field(default_factory=dict)
    ring: bool = False
    title: str = ""

    @property
    def height(self) -> float:
        """In inches."""
        if self.ring:
            return 1.9 if len(self.nodes) <= 2 else 3.0
        rows = max(map(len, columns(self.nodes, self.edges)))
        return max(2.1, 0.6 + 0.75 * rows)


def draw_diagram(
    edges: Sequence[Edge],
    path: Sequence[str] = (),
    *,
    notes: Mapping[str, str] | None = None,
    ring: bool = False,
    title: str = "",
    ax: Axes | None = None,
) -> Picture:
    """Draw a design that is plain Python rather than a Graph or a Swarm."""
    nodes = list(dict.fromkeys([*itertools.chain(*edges), *path]))
    taken = [(a, b) for a, b in edges if a in path and b in path[path.index(a) + 1 :]]
    return draw(Diagram(nodes, edges, path, taken, notes=notes or {}, ring=ring, title=title), ax)


def draw(diagram: Diagram, ax: Axes | None = None) -> Picture:
    is_own_picture = ax is None
    figure, ax = canvas(ax, "who can follow whom, and who ran", diagram.height, layout=None)
    if is_own_picture:
        ax.set_position((0.01, 0.01, 0.98, 0.99 - 0.32 / diagram.height))
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.set_axis_off()
    ax.set_title(diagram.title, y=1)
    layers = columns(diagram.nodes, diagram.edges)
    at = in_a_ring(diagram.nodes) if diagram.ring else left_to_right(layers)
    inches = ax.get_position().size * figure.get_size_inches()
    width = min(BOX_INCHES[0] / inches[0], 1 if diagram.ring else 0.76 / len(layers))
    size = (width, BOX_INCHES[1] / inches[1])
    boxes = {node: _box(ax, diagram, node, at[node], size, inches) for node in diagram.nodes}
    for edge in diagram.edges:
        a, b = edge
        taken = edge in diagram.taken
        bend = _bend(diagram, edge, at, inches)
        ax.add_artist(
            FancyArrowPatch(
                at[a],
                at[b],
                patchA=boxes[a],
                patchB=boxes[b],
                arrowstyle="-|>",
                mutation_scale=14,
                connectionstyle=f"arc3,rad={bend}",
                color=BLUE if taken else "#BBBBBB" if diagram.path else GREY,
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
    steps = [str(number) for number, ran in enumerate(diagram.path, 1) if ran == node]
    if node in diagram.failed:
        face, edge, state = "#FBE3D3", RED, "failed"
    elif len(steps) > MOST_LISTED_STEPS:
        face, edge, state = "#DCEEF8", BLUE, f"ran {len(steps)} times"
    elif steps:
        face, edge, state = "#DCEEF8", BLUE, f"step{'s' * (len(steps) > 1)} {', '.join(steps)}"
    else:
        face, edge, state = "white", GREY, "did not run" if diagram.path else ""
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
        lines = textwrap.fill(note, int(points / 3.6), max_lines=3, placeholder=" ...")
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
