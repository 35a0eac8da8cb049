"""Graphs of scripted agents, for when only the wiring matters."""

from collections.abc import Sequence
from typing import Any

from strands import Agent
from strands.models import Model
from strands.multiagent import GraphBuilder

from helpers.kit import scripted


def sketch(edges: Sequence[tuple[Any, ...]], **models: Model) -> GraphBuilder:
    """A builder with these `add_edge` arguments. A node without a model replies with its name."""
    builder = GraphBuilder().set_max_node_executions(100)
    for name in dict.fromkeys([*(edge[0] for edge in edges), *(edge[1] for edge in edges)]):
        model = models.get(name) or scripted(name)
        builder.add_node(Agent(name=name, model=model, callback_handler=None), name)
    for edge in edges:
        builder.add_edge(*edge)
    return builder
