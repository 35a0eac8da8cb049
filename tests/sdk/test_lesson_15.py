"""What lesson 15 says of shared graphs, AgentCore's app and A2A. No socket is opened."""

import asyncio

import httpx
import pytest
from a2a.client import ClientConfig
from bedrock_agentcore import BedrockAgentCoreApp
from strands import Agent
from strands.agent.a2a_agent import A2AAgent
from strands.multiagent import GraphBuilder, Status
from strands.multiagent.a2a import A2AServer
from strands.types.exceptions import ConcurrencyException

from helpers import kit


def graph_of(node):
    builder = GraphBuilder()
    builder.add_node(node, "only")
    return builder.build()


def agent(reply):
    return Agent(kit.scripted(reply, delay=0.01), description="Answers.", callback_handler=None)


def client_of(app):
    return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1")


def test_a_shared_graph_refuses_an_overlap_and_remembers_earlier_callers():
    graph = graph_of(agent("Done."))

    async def overlap():
        calls = map(graph.invoke_async, ["first", "second"])
        return await asyncio.gather(*calls, return_exceptions=True)

    assert isinstance(asyncio.run(overlap())[1], ConcurrencyException)
    assert graph.state.task == "second"
    with kit.Meter() as meter:
        graph("third")
    assert meter.calls[0].request.replies_so_far == 1  # An earlier caller's exchange.


def test_an_error_in_a_streaming_entrypoint_has_the_status_200():
    app = BedrockAgentCoreApp()

    @app.entrypoint
    async def invoke(payload):
        yield payload["missing"]

    response = asyncio.run(client_of(app).post("/invocations", json={}))
    assert response.status_code == 200
    assert '"error_type": "KeyError"' in response.text


@pytest.mark.filterwarnings("ignore:The default A2A response stream")
@pytest.mark.parametrize(("reply", "state"), [("Done.", "completed"), (OSError(), "failed")])
def test_a_remote_agent_completes_its_node_with_no_usage_even_if_it_failed(reply, state):
    app = A2AServer(agent_factory=lambda context_id: agent(reply)).to_starlette_app()
    remote = A2AAgent("http://127.0.0.1", client_config=ClientConfig(httpx_client=client_of(app)))
    result = graph_of(remote)("Go.")
    assert result.status is Status.COMPLETED
    assert result.results["only"].result.state == {"a2a_task_state": state}
    assert result.accumulated_usage["totalTokens"] == 0
