"""One run, with a graph, a session, a bill and a cap of its own."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from strands.hooks import AfterNodeCallEvent
from strands.models import Model
from strands.multiagent import GraphResult, Status
from strands.multiagent.graph import Graph
from strands.storage import LocalFileStorage

from release_desk import kit
from release_desk.graph import Release, release_graph
from release_desk.ledger import Conflict, Ledger, Run

CAP_USD = 0.25
RUN_SECONDS = 300

Event = dict[str, Any]
Report = Callable[[Event], None]

logger = logging.getLogger(__name__)


class Desk:
    """Holds only what runs may share. `model` must be metered, or no bill or cap sees it."""

    def __init__(self, model: Model, folder: Path, cap_usd: float = CAP_USD) -> None:
        if not cap_usd >= 0:
            raise ValueError(f"The cap is a number of dollars, 0 or more, and not {cap_usd}.")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.model, self.cap_usd = model, cap_usd
        self.ledger = Ledger(folder / "ledger.sqlite")
        self.sessions = LocalFileStorage(str(folder / "sessions"))

    def open_run(self, release: Release) -> Run:
        return self.ledger.open_run(release.version, release.model_dump_json())

    async def advance(self, run_id: str, report: Report = lambda event: None) -> Event:
        """Take a run as far as it can go, report each node that finishes, and say how it ended."""
        try:
            async with asyncio.timeout(RUN_SECONDS):
                outcome = await self._advance(self.ledger.run(run_id), report)
        except kit.CapReached:
            outcome = {"status": "over_budget", "error": "A spending cap stopped this run."}
        except Conflict as conflict:
            outcome = {"status": "failed", "error": str(conflict)}
        except Exception as error:
            logger.exception("Run %s failed", run_id)  # A provider's words are not for the caller.
            advice = "The log has the cause. Send the same request again to carry on."
            outcome = {"status": "failed", "error": f"{type(error).__name__}. {advice}"}
        run = self.ledger.run(run_id)
        bill = {"tokens": run.tokens, "usd": round(run.usd, 6)}
        return {"run": run.id, **outcome, "approver": run.approver, "bill": bill}

    async def _advance(self, run: Run, report: Report) -> Event:
        if run.approver and not run.approved:
            return {"status": "rejected"}
        graph = release_graph(self.model, partial(self.ledger.publish, run.id))
        graph = kit.resumable(graph, run.id, self.sessions)
        meter = kit.Meter(cap_usd=max(0.0, self.cap_usd - run.against_cap))

        def save_bill(event: AfterNodeCallEvent) -> None:
            counted = run.against_cap + (meter.dollar_cap.spent if meter.dollar_cap else 0)
            self.ledger.save_bill(run.id, run.tokens + meter.tokens, run.usd + meter.usd, counted)

        # "After" hooks run in reverse, so the bill is saved before the session is.
        graph.add_hook(save_bill, AfterNodeCallEvent)
        with meter:
            result = await follow(graph, run.task, report)
            # The decision was stored first, so nobody is asked again after a kill.
            if result.interrupts and run.approved and run.notes_shown == notes_of(result):
                answer = {"interruptId": result.interrupts[0].id, "response": True}
                result = await follow(graph, [{"interruptResponse": answer}], report)
        if result.status is Status.INTERRUPTED:
            self.ledger.note_question(run.id, notes_of(result))
            return {"status": "waiting", "notes": notes_of(result)}
        if result.status is not Status.COMPLETED or "publish" not in result.results:
            raise RuntimeError(f"Nothing was published. {kit.why_stopped(graph)}.")
        return {"status": "published", "notes": notes_of(result)}


def notes_of(result: GraphResult) -> str:
    return kit.reply_of(result, "notes")


async def follow(graph: Graph, task: Any, report: Report) -> GraphResult:
    async for event in graph.stream_async(task):
        if event["type"] == "multiagent_node_stop":
            report({"node": event["node_id"], "ended": event["node_result"].status.value})
    result: GraphResult = event["result"]
    return result
