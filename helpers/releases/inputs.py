"""Take apart the prompts that the workflow tool, a Graph and a Swarm build for their agents."""

import ast
import contextlib
import re

_FROM_NODE = re.compile(r"^From (\S+):\n(?=  - Agent: )", re.MULTILINE)
_REPLY = re.compile(r"^  - Agent: ", re.MULTILINE)
_SHARED = re.compile(r"^• [^\n:]+: (\{.*\})$", re.MULTILINE)
_COLLEAGUE = re.compile(r"^Agent name: (\S+)\.(?: |$)", re.MULTILINE)


def inputs_in(prompt: str) -> dict[str, str]:
    """What a Graph sent to a node, by the name of the node that wrote it."""
    _task, *parts = _FROM_NODE.split(prompt)
    texts = (_REPLY.sub("", text).strip() for text in parts[1::2])
    return dict(zip(parts[::2], texts, strict=True))


def passages_in(prompt: str) -> list[str]:
    """The prompt, cut where one agent's work ends and another's begins, with shared context."""
    passages = _REPLY.split(prompt)
    for context in _SHARED.findall(prompt):
        with contextlib.suppress(ValueError, SyntaxError):
            passages += map(str, dict(ast.literal_eval(context)).values())
    return passages


def colleagues_in(prompt: str) -> list[str]:
    """The agents that a Swarm offers for a handoff."""
    return _COLLEAGUE.findall(prompt)
