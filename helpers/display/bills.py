"""Pictures of a meter: who ran when, and who cost what."""

from matplotlib.axes import Axes

from helpers.display.picture import BLUE, ORANGE, RED, Picture, canvas
from helpers.kit import Meter


def agents_in(meter: Meter) -> list[str]:
    return list(dict.fromkeys(call.agent for call in meter.calls))


def draw_timeline(meter: Meter, ax: Axes | None = None) -> Picture:
    """A bar for each model call, in a lane for each agent. Failed calls are red and hatched."""
    calls, agents = meter.calls, agents_in(meter)
    figure, ax = canvas(ax, "timeline of model calls", height=1.1 + 0.35 * len(agents))
    zero = calls[0].start if calls else 0.0
    span = max((call.end - zero for call in calls), default=1.0)
    for call in calls:
        lane, left = agents.index(call.agent), call.start - zero
        width = max(call.end - call.start, span / 150)  # An instant call still shows.
        colour, hatch = (RED, "//") if call.error else (BLUE, None)
        ax.barh(lane, width, 0.6, left, color=colour, hatch=hatch, edgecolor="white", linewidth=0.5)
    ax.set_yticks(range(len(agents)), agents)
    ax.set_ylim(max(len(agents), 1) - 0.5, -0.5)
    simulated = any(call.simulated for call in calls)
    ax.set_xlabel("seconds since the first call" + " (stand-in: simulated delays)" * simulated)
    return figure


def draw_cost(meter: Meter, ax: Axes | None = None) -> Picture:
    """Each agent's input and output tokens, with its dollars at the end of the bar."""
    bill = meter.by_agent().loc[agents_in(meter)]
    figure, ax = canvas(ax, "tokens and cost by agent", height=1.4 + 0.35 * len(bill))
    ax.barh(bill.index, bill.input_tokens, 0.6, color=BLUE, label="input")
    bars = ax.barh(
        bill.index, bill.output_tokens, 0.6, bill.input_tokens, color=ORANGE, label="output"
    )
    dollars = bill.usd.map("${:.4f}".format, na_action="ignore").astype(object)
    ax.bar_label(bars, dollars.fillna("no list price").tolist(), padding=4)
    simulated = any(call.simulated for call in meter.calls)
    ax.set_xlabel("tokens" + " (stand-in: estimated, at Claude Sonnet prices)" * simulated)
    ax.set_xlim(0, 1.16 * max([1, *(bill.input_tokens + bill.output_tokens)]))
    ax.invert_yaxis()
    ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
    return figure
