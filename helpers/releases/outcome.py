"""What each pipeline's `write_notes(release, model)` returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    markdown: str
    path: tuple[str, ...]  # The nodes that ran, in order.
