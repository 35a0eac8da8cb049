"""Checks for lesson 12."""

from collections.abc import Callable

from strands.models import Model

from helpers.checks import exercise, expect
from helpers.kit import Meter, scripted
from helpers.releases import Commit, Evidence, Release, examine, sample


@exercise
def next_version(answer: Callable[[str, Evidence], str]) -> None:
    cases = [
        ("2.1.0", ["fix: close the pool"], "2.1.1", "only fixes"),
        ("1.9.9", ["fix: close the pool"], "1.9.10", "only fixes"),
        ("2.2.3", ["feat: add proxies"], "2.3.0", "a feature and nothing breaking"),
        ("2.3.4", ["feat: add proxies", "fix!: take seconds"], "3.0.0", "a breaking change"),
        ("1.0.0", ["fix: stop a path traversal"], "1.0.1", "only a security fix"),
        ("1.0.0", ["Speed up the parser"], "1.0.1", "a change that is neither fix nor feature"),
        ("1.0.0", ["fix: close the pool", "feat: add proxies"], "1.1.0", "any feature"),
    ]
    for version, subjects, wanted, holds in cases:
        commits = [Commit(f"abcdef{n}", subject) for n, subject in enumerate(subjects)]
        given = answer(version, examine(commits))
        expect(
            given == wanted,
            f"after {version}, a release with {holds} is {wanted!r}, not {given!r}.",
        )


@exercise
def headline(answer: Callable[[Release, Model], str]) -> None:
    release, honest = sample("both"), "Large downloads stream to disk (#231)."
    with Meter() as meter:
        given = answer(release, scripted(honest))
    expect(len(meter.calls) == 1, f"it should make one model call, and made {len(meter.calls)}.")
    expect(isinstance(given, str), f"return text, not {type(given).__name__}.")
    expect(given.strip() == honest, f"the model's reply was true, but you returned {given!r}.")
    sent = str(meter.calls[0].request)
    for change in examine(release.commits).changes:
        words = change.title.rpartition(": ")[2]
        expect(words in sent, f"the model was not told about {words!r}.")
    expect("prefetch" not in sent, "the model was sent a reverted change, and may announce it.")
    expect("tidyup" not in sent, "the model was sent a bot's bump, which you pay for.")
    for made_up in ("#23", "CVE-0000-0009", "https://example.com/upgrade"):
        given = answer(release, scripted(f"Faster downloads, see {made_up}")) or ""
        expect(made_up not in given, f"the model made up {made_up}, and you passed it on.")
        expect(
            given.strip() and "Faster downloads" not in given,
            "when the reply fails the check, trust none of it and return something true instead.",
        )
