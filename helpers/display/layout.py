"""Where the boxes of a diagram go. Positions are fractions of the picture."""

import math
from collections import defaultdict
from collections.abc import Sequence
from graphlib import TopologicalSorter

Positions = dict[str, tuple[float, float]]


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


def ring(nodes: Sequence[str]) -> Positions:
    """Clockwise, starting on the left."""
    angles = [math.pi - 2 * math.pi * number / len(nodes) for number in range(len(nodes))]
    return {
        node: (0.5 + 0.31 * math.cos(angle), 0.5 + 0.36 * math.sin(angle))
        for node, angle in zip(nodes, angles, strict=True)
    }
