"""What the kit adds to one call, beside a bare model: python -m tests.benchmarks.kit_overhead"""

import asyncio
import statistics
import time
from contextlib import nullcontext

from strands import Agent

from helpers import kit
from tests.kit.stranger import Stranger

ROUNDS = 500


async def added_ms(history, words):
    """Medians of interleaved calls through an agent, so that the machine's drift cancels."""
    bare = Stranger(lambda request: "word " * words)
    metered = kit.metered(bare, price=kit.list_price())
    ways = {
        "bare": (bare, nullcontext),
        "metered": (metered, kit.Meter),
        "capped": (metered, lambda: kit.Meter(cap_usd=100)),
    }
    turn = [{"role": role, "content": [{"text": "word " * 50}]} for role in ("user", "assistant")]
    times = {name: [] for name in ways}
    for _ in range(ROUNDS):
        for name, (model, meter) in ways.items():
            messages = [dict(message) for message in turn * (history // 2)]
            agent = Agent(model, messages, callback_handler=None, context_manager=False)
            start = time.process_time()
            with meter():
                await agent.invoke_async("Hi.")
            times[name].append(1000 * (time.process_time() - start))
    base, *others = map(statistics.median, times.values())
    return base, *(other - base for other in others)


if __name__ == "__main__":
    print("messages  pieces  bare, ms  metered  with a cap")
    for size in ((0, 1), (0, 20), (100, 20), (0, 500)):
        print("{:8} {:7} {:9.2f} {:+8.2f} {:+11.2f}".format(*size, *asyncio.run(added_ms(*size))))
