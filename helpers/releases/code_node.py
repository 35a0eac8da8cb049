"""The plain-Python node that lesson 02 builds."""

from collections.abc import Callable
from typing import Any

from strands.agent import AgentResult
from strands.multiagent.base import MultiAgentBase, MultiAgentResult, NodeResult, Status
from strands.multiagent.graph import GraphState
from strands.telemetry import EventLoopMetrics
from strands.types.content import Message


class CodeNode(MultiAgentBase):
    """A node that calls a function, from the text it is sent to the text it passes on."""

    def __init__(self, function: Callable[[str], str]) -> None:
        super().__init__()
        self.function = function

    async def invoke_async(self, task: Any, *args: Any, **kwargs: Any) -> MultiAgentResult:
        prompt = task if isinstance(task, str) else "\n".join(block["text"] for block in task)
        message: Message = {"role": "assistant", "content": [{"text": self.function(prompt)}]}
        reply = AgentResult("end_turn", message, EventLoopMetrics(), state={})
        node = NodeResult(reply, status=Status.COMPLETED)
        return MultiAgentResult(Status.COMPLETED, results={"code": node})


def output_of(state: GraphState, node_id: str) -> str:
    """A node's text. `str(result)` would put a prefix before that of a `CodeNode`."""
    return str(state.results[node_id].get_agent_results()[-1]).strip()
