"""The stand-in's rule for lesson 00: answer a question from what a tool has returned."""

import re

from helpers.kit import Request, ToolCall
from helpers.models import Rules

RULES = Rules()

_VERSION = re.compile(r"v\d+\.\d+\.\d+")


@RULES.role(r"You answer questions about the releases")
def answer_about_release(request: Request) -> str | ToolCall:
    asked = _VERSION.search(request.prompt)
    if not asked:
        return "Which release do you mean? Give me its version, such as v1.0.0."
    if request.tool_results:
        return f"Here is what I found on {asked[0]}:\n{request.tool_results[-1].text}"
    question = _words(request.prompt)
    if not request.tools:
        return f"I have no way to look that up for {asked[0]}, so I cannot say."
    tool = max(
        request.tools, key=lambda t: len(question & _words(f"{t['name']} {t['description']}"))
    )
    parameters = tool["inputSchema"]["json"].get("properties", {})
    return ToolCall(tool["name"], dict.fromkeys(parameters, asked[0]))


def _words(text: str) -> set[str]:
    """The first five letters of each longer word, so that "changed" meets "changes"."""
    words = re.findall(r"[a-z]{5,}", text.lower())
    return {word[:5] for word in words} - {"relea", "versi"}  # Every tool here says these.
