"""A refund desk: one answer to the brief that ends lesson 15."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path

from strands import Agent
from strands.hooks import AfterNodeCallEvent, BeforeNodeCallEvent
from strands.models import Model
from strands.multiagent import GraphBuilder
from strands.multiagent.graph import Graph, GraphState
from strands.storage import LocalFileStorage

from helpers import kit

THRESHOLD = 100
JOBS = {
    "triage": "You sort support tickets. Reply with one word: refund or question.",
    "history": "You sum up what is known about this customer.",
    "policy": "You say which rule of the refund policy applies.",
    "reply": "You write the reply to the customer.",
}


class Rejected(Exception):
    """A person said no."""


def is_refund(state: GraphState) -> bool:
    return kit.reply_of(state, "triage") == "refund"


def refund_graph(models: dict[str, Model], pay: Callable[[], None]) -> Graph:
    builder = GraphBuilder().set_max_node_executions(10)
    for role, job in JOBS.items():
        agent = Agent(models[role], name=role, system_prompt=job, callback_handler=None)
        builder.add_node(agent, role)
    builder.add_node(kit.CodeNode(lambda state: pay()), "pay")
    builder.add_edge("triage", "policy", condition=is_refund)
    builder.add_edge("history", "reply")
    builder.add_edge("policy", "reply")
    builder.add_edge("reply", "pay", condition=is_refund)
    kit.join_branches(builder)
    return builder.build()


def handle(
    ticket: dict,
    models: dict[str, Model],
    bank: Callable[[str, float], None],
    folder: Path,
    cap_usd: float,
    approved: bool | None,
) -> str:
    key = hashlib.sha256(ticket["id"].encode()).hexdigest()
    graph = refund_graph(models, pay=lambda: bank(key, ticket["amount"]))
    graph = kit.resumable(graph, key, LocalFileStorage(str(folder)))
    bill = folder / f"{key}.json"
    spent = json.loads(bill.read_bytes())["usd"] if bill.exists() else 0.0
    meter = kit.Meter(cap_usd=max(0.0, cap_usd - spent))

    def save_bill(event: AfterNodeCallEvent) -> None:
        draft = bill.with_suffix(".draft")  # Moved into place, so that a kill leaves no half.
        draft.write_text(json.dumps({"format": 1, "usd": spent + meter.usd}), encoding="utf-8")
        draft.replace(bill)

    def ask_first(event: BeforeNodeCallEvent) -> None:
        is_large_payment = event.node_id == "pay" and ticket["amount"] > THRESHOLD
        if is_large_payment and event.interrupt("approval") is not True:
            raise Rejected

    graph.add_hook(save_bill, AfterNodeCallEvent)
    graph.add_hook(ask_first, BeforeNodeCallEvent)
    try:
        with meter:
            result = graph(ticket["text"])
            if result.interrupts and approved is not None:
                answer = {"interruptId": result.interrupts[0].id, "response": approved}
                result = graph([{"interruptResponse": answer}])
    except kit.CapReached:
        return "over budget"
    except Rejected:
        return "rejected"
    if result.interrupts:
        return "waiting"
    return "paid" if "pay" in result.results else "answered"
