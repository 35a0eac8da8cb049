"""The rules on single messages, worded as projects word them."""

import pytest

from helpers.releases.evidence import examine
from helpers.releases.git import Commit, FileChange


def evidence(message, files=("src/core.py",), author="contributor"):
    subject, _, body = message.partition("\n")
    files = tuple(map(FileChange, files))
    return examine([Commit("abc1234", subject, body.strip(), author, files)])


BREAKING = [
    "Drop support for Python 3.8, after a regression in its ssl module",
    "feat!: new config format",
    "feat!：new config format",
    "chore(api)!: tidy names",
    "docs!: move the manual",
    "fix: parse dates\n\nBREAKING CHANGE: naive dates are refused",
    "fix: parse dates\n\nBREAKING-CHANGE: naive dates are refused",
    "fix: parse dates\nBREAKING CHANGES:\n\n- naive dates are refused",
    "fix: parse dates\n\nBREAKING CHANGE: no value is returned any more",
    "fix: parse dates\n\nBREAKING CHANGE: None is no longer a valid date",
    "Parse dates\n\n**Breaking change:** naive dates are refused",
    "Parse dates\n\n## Breaking changes\n\nNaive dates are refused",
    "Dates (#4)\n\n* add tests\n\n* feat(dates)!: refuse naive dates\n\n* lint",
    "Dates (#4)\n\n* fix: dates\n\n  BREAKING CHANGE: naive dates are refused\n\n* lint",
    "Dates (#4)\n\n* Drop support for Python 3.8\n\n* lint",
    "[BREAKING] Refuse naive dates",
    "Breaking: refuse naive dates",
    "💥 Refuse naive dates",
    "Drop support for Python 3.8 (#12)",
    "Dropped Python 3.8 support.",
    "⬆️ Drop support for Node 16",
    "Refs #3411 -- Removed support for positional arguments.",
    "Remove support for local storage",
    "Remove deprecated code",
    "Remove the deprecated `call` method",
    "Remove deprecated callbacks",
    "remove previously deprecated debug options",
    "refactor: remove the deprecated `proxies` argument",
    "Remove the public helper make_url",
    "Remove the legacy_connect() function",
    "Remove the --legacy flag",
    "Modernise\n\nWe no longer support Python 3.8.",
    "Return tuples\n\nNote that this is a breaking change.",
    "chore(deps)!: update dependency inkwell to v7",
    "✨ feat(dates)!: refuse naive dates",
    "[2.x] feat!: refuse naive dates",
    "APP-12 feat!: refuse naive dates",
    "Merged PR 12: feat!: refuse naive dates",
    "[2.x] 💥 Refuse naive dates",
    "Dates (#4)\n\n* lint\n* style(api)!: rename everything",
    "Return tuples\n\nThis is a (small) breaking change.",
    "Parse dates\n\nSem-Ver: api-break",
    "Parse dates\n\nChangelog: removed",
]
NOT_BREAKING = [
    "fix: a non-breaking tweak",
    "NON-BREAKING: speed up the parser",
    "Parse dates\n\nNo BREAKING CHANGE here.",
    "Parse dates\n\nBREAKING CHANGE: none",
    "Parse dates\n\nBreaking changes: N/A",
    "Parse dates\n\n## Breaking changes\n\n## Tests\n\nAdded",
    "Parse dates\n\nThis is not a breaking change.",
    "Parse dates\n\n- [ ] Breaking change: fix or feature that changes behaviour",
    "Parse dates\n\n<!--\nBREAKING CHANGE: describe it here\n-->",
    "Parse footers\n\nSuch as:\n\n```\nBREAKING CHANGE: example\n```",
    "Parse dates\n\n> BREAKING CHANGE: as upstream put it",
    "feat: recognise the BREAKING CHANGE: footer",
    "Fix line breaking in tables",
    "Avoid a breaking change in the parser",
    "feat: add a timer\n\n* remove go1.14 from travis",
    "Add drag and drop support",
    "Add drag & drop support for files",
    "Add end-to-end support for proxies",
    "Don't drop support for Python 3.8",
    "Prepare to drop support for Python 3.8",
    "Deprecate fetch\n\nThe `fetch` method will be removed in 3.0.",
    "Warn that Python 3.8 is no longer supported",
    "Use importlib\n\nThe `imp` module was removed in Python 3.12.",
    "Pin the runner\n\nUbuntu 18.04 is no longer supported by GitHub.",
    "Drop Python 3.8 from the CI matrix",
    "Remove Python 2 workarounds",
    "Remove unused function",
    "deps: remove `inkwell`",
    "Remove the `inkwell` dependency",
    "Remove the private _connect() method",
    "Remove duplicate option",
    "Remove print()",
    "Remove `setup.py`",
    "Remove use of deprecated utcnow",
    "Remove deprecated distutils usage",
    "Remove deprecated utcnow() calls",
    "Remove a deprecated setLevel method call in the logger",
    "Drop support for the inkwell requirement on old runners",
    "Remove trailing slash from the base URL option",
    "Drop connections that time out",
    "refactor: rename the parse function",
    "Rename the `verify` parameter to `tls`\n\nThe old name still works.",
    "Add a cache (#4)\n\n* add a size option\n\n* remove the size option",
    'Revert "Drop support for Python 3.8"',
    'Revert "feat!: new config format"',
    "docs: drop support for Python 3.8 in the example",
    "Fix the race\n\nNote!: it is rare.",
    "Parse dates\n\n## Does this PR introduce a breaking change?\n\n- [ ] Yes\n- [x] No",
    "Parse dates\n\nDoes this introduce a breaking change? Yes/No",
    "Parse dates\n\n```release-note\nNONE\n```",
    "Remove endpoint from the pool when its host stops",
    "Update the MSRV badge in the readme",
    "Expire idle sessions",
    "Update required Python packages",
    "Update the MSRV job",
    "Fix a hang (#4)\n\n* Remove Python 3.7 from tox",
    "Keep the lock\n\nWithout it, this will break callers.",
    "Fix a link\n\nThe old page is no longer available.",
    '[2.x] Revert "Drop support for Python 3.8"',
    "📝 docs: drop support for Python 3.8 in the example",
]
SECURITY = [
    "Fix CVE-2099-12345",
    "Check lengths\n\nSee https://example.com/advisories/GHSA-aaaa-bbbb-cccc",
    "Fix Content-Security-Policy bypass (CVE-2099-1)",
    "Check lengths\n\nFixes CVE-2099-1. Version 1 is not affected.",
    "security: check lengths",
    "fix(security): check lengths",
    "[Security] Check lengths",
    "Fix a security issue in the parser",
    "Prevent XSS in error pages",
    "fix(action): quote inputs\n\nThis prevents a command injection\nvulnerability.",
    "Fix ReDoS in the URL pattern",
    "Fix a potential DoS in the parser",
    "Don't leak credentials on redirect",
    "Limit header size\n\nAn attacker could exhaust the memory.",
    "Merge commit from fork\n\n* check lengths",
    "Check lengths\n\nA specially crafted file could hang the reader.",
    "Check lengths\n\nChangelog: security",
    "[CVE-2099-1] Check lengths",
    "Fix CSRF in the logout view",
    "Fix DoS via large headers",
    "Fix session fixation",
    "Fix CVE-2099-1, reported through our vulnerability disclosure programme",
    "Security improvements for signatures",
    "Fix XSS in links that are not secure",
    "Fix unsafe deserialisation in the cache",
    "Prevent code injection in format strings",
    "[2.x] security: check lengths",
    "Fix directory traversal in the static files",
    "Prevent response splitting",
    "Fix XSS and add a note to README",
    "Fix XSS, because security checks are not applied to links",
    "Fix CVE-2099-1234 where security rules are not enforced",
    "Stop a buffer over-read at the end of the input",
    "Limit the size of a decompression bomb",
    "Avoid leaking the proxy's basic credentials",
]
NOT_SECURITY = [
    "Add a security policy",
    "docs(security): explain XSS",
    "feat(security): add OAuth scopes",
    "feat: add an XSS filter",
    "Explain how to report a vulnerability",
    "Enable vulnerability scanning",
    "Check lengths\n\nThis is not a security issue.",
    "Check lengths\n\nWe are not affected by CVE-2099-1.",
    "Ignore RUSTSEC-2099-0001 in the audit",
    "Fix a regression from the fix for CVE-2099-1",
    "Use dependency injection for the clock",
    "Speed up directory traversal",
    "Fix directory traversal order",
    "Read DOS line endings",
    "Fix a memory leak in the source loader",
    "Set the secure flag from the settings",
    'Revert "Fix CVE-2099-1"',
    "Bring 1.2.1 to main (#9)\n\n* Merge pull request from GHSA-aaaa-bbbb-cccc",
    "Bring 2.0.1 & 1.2.1 to main (#9)\n\n* Fix CVE-2099-1",
    "Fix a double free\n\nIt is not thought to be exploitable.",
    "Parse in linear time\n\nIt was not treated as a vulnerability.",
    "Look keys up in constant time",
    "Fix CSRF token name in the template",
    "Analyser: find vulnerabilities across the code",
    "Fix a typo in the XSS warning",
    "Add a vulnerabilities field to the API",
    "Note that security fixes are not backported to 2.x",
]
QUOTED_NOTES = "\n\nBREAKING CHANGE: gone\nDrop support for Python 3.8\nFixes XSS, CVE-2099-1"


@pytest.mark.parametrize("message", BREAKING + NOT_BREAKING)
def test_breaking(message):
    assert bool(evidence(message).breaking) == (message in BREAKING)


@pytest.mark.parametrize("message", SECURITY + NOT_SECURITY)
def test_security(message):
    found = evidence(message)
    assert bool(found.security) == (message in SECURITY)
    assert message in SECURITY or not found.advisories


@pytest.mark.parametrize(
    ("subject", "author"),
    [
        ("Bump inkwell from 6.2.0 to 7.0.0 (#3)", "contributor"),
        ("build(deps): bump the python group with 3 updates", "contributor"),
        ("fix(deps): update dependency inkwell to v7 [security]", "contributor"),
        ("Update inkwell requirement from <7.0 to <8.0", "contributor"),
        ("Update inkwell to 7.0", "pyup-bot"),
        ("chore(deps): update all non-major dependencies", "renovate[bot]"),
    ],
)
def test_a_bot_quoting_another_project_raises_no_flag(subject, author):
    assert evidence(subject + QUOTED_NOTES, ["pyproject.toml"], author).left_out == {
        "abc1234": "dependency bump"
    }


@pytest.mark.parametrize(
    ("subject", "place"),
    [
        ("[5.0.x] Fixed #12 -- Stopped a hang.", "Fixes"),
        ("🐛 Fix a hang", "Fixes"),
        (":sparkles: Add a cache", "Features"),
        ("🔖 Release version 0.4.0", "release"),
        ("[5.0.x] Bumped version for 5.0.8 release.", "release"),
        ("[5.0.x] Post-release version bump.", "release"),
        ("Update version number and Changelog for release.", "release"),
        ("v3.7.1 prep", "release"),
        ("Cut v1.23.2", "release"),
        ("Merge tags v4.0.6 and v3.0.5", "merge"),
        ("4.9.0 - Release", "release"),
        ("Bump version: 2.3.0 → 2.3.1", "release"),
        ("Update history and release 0.15", "release"),
        ("Add release notes", "Features"),
        ("Update version history", "Other changes"),
        ("Release the tag", "Other changes"),
        ("Update [the lid] for the release [of steam] valve", "Other changes"),
        ("TST: cover the cache", "tests, docs or tooling"),
    ],
)
def test_a_prefix_does_not_hide_what_a_commit_is(subject, place):
    found = evidence(subject)
    assert [*found.left_out.values(), *(change.section for change in found.changes)] == [place]
    assert all(change.title == subject for change in found.changes)


def test_a_bot_that_writes_code_is_read_like_anyone():
    assert evidence("Update the client" + QUOTED_NOTES, author="assistant[bot]").breaking


@pytest.mark.parametrize("path", ["tests/test_api.py", "docs/api.md", ".github/workflows/ci.yml"])
def test_prose_about_supporting_files_raises_no_flag(path):
    assert not evidence("Remove the --legacy flag and cover XSS", [path]).changes


def test_dropping_support_counts_even_where_no_code_changes():
    assert evidence("Drop support for Python 3.8", ["README.md", "tox.ini"]).breaking


def test_an_advisory_that_only_the_release_commit_names_is_a_doubt():
    found = evidence("Release 1.2.1\n\nFixes GHSA-aaaa-bbbb-cccc")
    assert not found.changes and found.doubts[0].advisories == ("GHSA-aaaa-bbbb-cccc",)


def test_advisory_ids_get_their_usual_spelling():
    found = evidence("Fix cve-2099-1 and GHSA-AAAA-bbbb-cccc\n\nCVE-2099-1 again")
    assert found.advisories == ["CVE-2099-1", "GHSA-aaaa-bbbb-cccc"]


def test_references_exclude_lookalikes():
    message = (
        "Fix it (#12)\n\nSee owner/repo#3, GH-4, `#5`, &#6; #0a0a0a, C#7 and https://x.io/a/b#8"
    )
    assert evidence(message).changes[0].references == ("#12", "owner/repo#3", "#4")


@pytest.mark.parametrize(
    ("subject", "files", "flags"),
    [
        ("Remove deprecated licence classifier", ["pyproject.toml"], (False, False)),
        ("Update packages with vulnerabilities", ["package.json", "yarn.lock"], (False, False)),
        ("Drop Python 3.7 support", ["setup.py", "tox.ini"], (True, False)),
    ],
)
def test_what_the_changed_files_add(subject, files, flags):
    found = evidence(subject, files)
    assert (bool(found.breaking), bool(found.security)) == flags
