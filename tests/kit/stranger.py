"""A model that the kit has never seen, written as a provider's would be."""

import asyncio
import json
from types import SimpleNamespace

from strands.models import Model


class Stranger(Model):
    def __init__(self, rule=lambda request: "one two three", bill=lambda: (100, 10), pause=0):
        self.rule, self.bill, self.pause = rule, bill, pause
        self.config = {"model_id": "stranger-1", "max_tokens": 10}
        self.sent = 0
        self.finished = 0

    def get_config(self):
        return self.config

    def update_config(self, **config):
        self.config.update(config)

    async def structured_output(self, output_model, prompt, system_prompt=None, **kwargs):
        self.sent += 1
        yield {"output": output_model(breaking=True)}

    async def stream(self, messages, tool_specs=None, system_prompt=None, **kwargs):
        self.sent += 1
        replies = sum(message["role"] == "assistant" for message in messages)
        reply = self.rule(SimpleNamespace(replies_so_far=replies, tool_results=[]))
        yield {"messageStart": {"role": "assistant"}}
        if isinstance(reply, str):
            for word in reply.split():
                yield {"contentBlockDelta": {"delta": {"text": f"{word} "}}}
                if self.pause:
                    await asyncio.sleep(self.pause)
        else:
            use = {"name": reply.name, "toolUseId": f"id{self.sent}"}
            yield {"contentBlockStart": {"start": {"toolUse": use}}}
            yield {"contentBlockDelta": {"delta": {"toolUse": {"input": json.dumps(reply.input)}}}}
        yield {"contentBlockStop": {}}
        self.finished += 1
        yield {"messageStop": {"stopReason": "end_turn" if isinstance(reply, str) else "tool_use"}}
        sent, written = self.bill()
        usage = {"inputTokens": sent, "outputTokens": written, "totalTokens": sent + written}
        yield {"metadata": {"usage": usage, "metrics": {"latencyMs": 0}}}
