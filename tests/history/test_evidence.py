"""Merged changes, changelogs and manifests, in repositories that git itself wrote."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.releases.drafts import trimmed
from helpers.releases.evidence import examine
from helpers.releases.git import Commit, FileChange, read_release
from helpers.releases.markdown import MIGRATION, NO_EVIDENCE, SECURITY, announced, sections
from helpers.releases.project_files import News, changelog_entries, runtime_raised


def evidence(repo, start="v1", end="HEAD"):
    return examine(read_release(repo.path, start, end).commits)


def titles(repo, start="v1", end="HEAD"):
    return [change.title for change in evidence(repo, start, end).changes]


@pytest.mark.parametrize("folder", ["website", "news", "requirements", "docs", "com/example"])
def test_code_counts_whatever_its_folder_is_called(repo, notes, folder):
    repo.commit("Fix SQL injection in the login form", {f"{folder}/auth.py": "a"})
    assert "SQL injection" in announced(notes(repo.path)["markdown"], SECURITY)


@pytest.mark.parametrize(
    "subject",
    [
        "feat(docs): add a document viewer",
        "Update timeout from 1.5 to 3 seconds",
        "Bump the limit from 1.5 to 3.0",
        "Release the lock after 1.5 seconds",
        "Merge headers into the request",
        "Lint templates before they are saved",
        "refactor: read the file once",
    ],
)
def test_code_counts_whatever_word_its_title_has(repo, subject):
    repo.commit(subject, {"app/viewer.py": "a"})
    assert len(titles(repo)) == 1


def test_text_counts_where_it_is_part_of_the_program(repo):
    repo.commit("Shorten the prompt", {"app/prompts/system.md": "a"})
    repo.commit("Explain the prompt", {"docs/api/prompts.md": "a", "app/README.md": "a"})
    assert titles(repo) == ["Shorten the prompt"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_changelog_is_read_whatever_its_encoding_and_gits_settings(repo, encoding):
    text = "## Unreleased\r\n### Security\r\n- Check the résumé\r\n"
    repo.commit("Uploads", {"a.py": "a", "CHANGELOG.md": text.encode(encoding)})
    repo.git("config", "blame.ignoreRevsFile", "missing")
    assert evidence(repo).security[0].security.startswith("Check the r")


def test_titles_that_say_nothing_are_counted(repo):
    for subject in ("Merge stable into main", "Typo", "Lint", "Fix mypy findings (#3)"):
        repo.commit(subject)
    assert [*evidence(repo).left_out.values()] == ["merge", *["housekeeping"] * 3]


def test_no_evidence_is_not_said_over_a_commit_that_was_left_out(repo, notes):
    sha = repo.commit("Fix SQL injection in the login form", {"examples/auth.py": "a"})
    found = notes(repo.path)
    assert NO_EVIDENCE[SECURITY] not in found["markdown"] and not found["security"]
    assert sha[:7] in sections(found["markdown"])[SECURITY][0]


@pytest.mark.parametrize("branch", [["wip"], ["Typo"], ["wip", "Address review comments"]])
def test_a_pull_request_is_one_line_under_its_title(repo, branch):
    repo.merge("Merge pull request #5 from a/b\n\nfeat: add a whistle", *branch)
    (change,) = evidence(repo).changes
    assert (change.title, change.section) == ("add a whistle", "Features")
    assert change.references == ("#5",)


def test_a_pull_request_takes_the_flags_of_its_branch(repo):
    branch = "wip", "Check lengths\n\nFixes CVE-2099-1", "feat!: refuse long names"
    repo.merge("Tidy the parser (#5)", *branch)
    (change,) = evidence(repo).changes
    assert (change.steps, change.advisories) == (["refuse long names"], ("CVE-2099-1",))


@pytest.mark.parametrize(
    ("message", "branch"),
    [
        ("Merge pull request #9 from a/develop\n\nDevelop", ["Add one", "Add two"]),
        ("Merge pull request #9 from a/b\n\nRelease 1.1.0", ["Add one", "Add two"]),
        ("Merge pull request #9 from a/b\n\nCatch up", ["Add one (#1)", "Add two (#2)"]),
    ],
)
def test_a_line_of_development_is_not_one_change(repo, message, branch):
    repo.merge(message, *branch)
    assert titles(repo) == ["Add one", "Add two"]


@pytest.mark.parametrize("pattern", ["capstone", "graph"])
def test_a_chore_that_gathers_changes_lists_each(repo, notes, pattern):
    repo.commit("chore: weekly merge (#9)\n\n* feat: add a timer\n\n* fix: stop the drip")
    found = sections(notes(repo.path, "v1", "HEAD", "--pattern", pattern)["markdown"].lower())
    assert found["features"][0].startswith("- add a timer (#9, ")
    assert found["fixes"][0].startswith("- stop the drip (#9, ")
    assert found["commits"] == ["listed above: 1 of 1."]


@pytest.mark.parametrize("subject", ["chore: rework it", "chore!: merge the settings"])
def test_any_other_chore_keeps_its_one_line_and_its_flag(repo, subject):
    repo.commit(f"{subject} (#9)\n\n* fix: my last commit\n\n* fix: that one too")
    (change,) = evidence(repo).changes
    assert change.title in subject and bool(change.breaking) == ("!" in subject)


def test_two_footers_are_two_steps_and_an_advisory_comes_once(repo, notes):
    repo.commit("feat: boil\n\nBREAKING CHANGE: pass kelvins\nBREAKING CHANGE: pass litres")
    repo.commit("Fix CVE-2099-1 in the lid")
    repo.commit("Check the spout\n\nThis fixes an XSS hole, CVE-2099-2.")
    markdown = notes(repo.path)["markdown"]
    steps = [line.partition(" (")[0] for line in sections(markdown)[MIGRATION]]
    assert steps == ["- pass kelvins", "- pass litres"]
    assert markdown.count("CVE-2099-1") == markdown.count("CVE-2099-2") == 1


@pytest.mark.parametrize(
    ("name", "text", "old", "new"),
    [
        ("pyproject.toml", '[project]\r\nrequires-python = ">=X"\r\n', "3.9", "3.10"),
        ("pyproject.toml", '[tool.poetry.dependencies]\npython = "^X"\n', "3.8", "3.9"),
        ("setup.cfg", "[options]\npython_requires = >=X\n", "3.7", "3.8"),
        ("package.json", '\ufeff{"engines": {\n"npm": ">=99", "node": ">= X"}}', "0.10.0", "18"),
        ("go.mod", "module a\n\ngo X\n", "1.20", "1.21"),
        ("Cargo.toml", '[package]\nrust-version = "X"\n', "1.63", "1.77.2"),
        ("kettle.gemspec", "s.required_ruby_version = '>= X'", "2.6", "2.7.8"),
        ("composer.json", '{"require": {"php": "^X || ^9"}}', "7.2", "8.1"),
    ],
)
def test_a_raised_minimum_is_read_from_the_manifest(repo, name, text, old, new):
    before, after = text.replace("X", old), text.replace("X", new)
    repo.commit("Start", {name: before})
    repo.git("tag", "v2")
    sha = repo.commit("build: modernise", {name: after})
    repo.commit("build: tidy", {name: after + "\n"})
    (change,) = evidence(repo, "v2").changes
    assert change.id == sha[:7] and f" {new} or later" in change.steps[0]
    assert not runtime_raised(after, before) and not runtime_raised("", after)
    repo.commit("build: think again", {name: before})
    assert not evidence(repo, "v2").breaking


def test_a_raised_minimum_hides_no_other_support_that_is_dropped():
    news, requires = (News("", "Drop support for MySQL 5"),), "Upgrade to Python 3.10 or later."
    (change,) = examine([Commit("abc1234", "Modernise", news=news, requires=requires)]).changes
    assert change.steps == ["Drop support for MySQL 5", requires]


OLD = "## 1.0.0\n\n### Security\n\n- Fix an old hole\n"


def test_a_changelog_line_speaks_for_its_change_under_its_heading(repo):
    repo.commit("Start", {"CHANGELOG.md": OLD})
    repo.git("tag", "v1.0.0")
    new = "## Unreleased\n\n### Removed\n\n- The `hiss` option. Use\n  `whistle`.\n\n"
    repo.commit("refactor: tidy", {"CHANGELOG.md": new + OLD, "a.py": "a"})
    new += "### Security\n\n- Strip the header\n\n"
    repo.commit("Redirects", {"CHANGELOG.md": new + OLD, "b.py": "a"})
    repo.commit("Link it", {"CHANGELOG.md": new + OLD.replace("hole", "hole (CVE-2099-1)")})
    repo.commit("Speed up the parser")
    found = evidence(repo, "v1.0.0")
    assert [(c.title, c.breaking, c.security) for c in found.changes] == [
        ("The `hiss` option.", "The `hiss` option. Use `whistle`.", ""),
        ("Strip the header", "", "Strip the header"),
        ("Speed up the parser", "", ""),
    ]
    assert not found.advisories


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("### Security\n- Fix an old hole\n", "### Security\r\n- Fix an\r\n  old hole\r\n"),
        ("", "=====\nKettle 1.0.0\n1 May\n=====\n\n### Security\n- Fix an old hole\n"),
    ],
)
def test_an_old_entry_is_not_news_when_it_is_rewrapped_or_written_late(repo, before, after):
    repo.commit("Start", {"CHANGELOG.md": before})
    repo.git("tag", "v1.0.0")
    repo.commit("Seal the lid", {"a.py": "a", "CHANGELOG.md": f"- Seal the lid\n\n{after}"})
    assert titles(repo, "v1.0.0") == ["Seal the lid"] and not evidence(repo, "v1.0.0").security


def test_a_finished_changelog_is_matched_to_the_changes(repo):
    for subject in ("Lid (#1)", "Boil water sooner", "Move a function", "fix: stop the drip"):
        repo.commit(subject)
    entries = "- Seal it ([#1](https://example.com))\n\nOther:\n- Water boils sooner\n- New logo\n"
    repo.commit("Release 1.1.0", {"HISTORY.md": f"1.1.0\n=====\n\n**Security**\n{entries}"})
    assert "Move a function" in titles(repo)  # Until there is a tag, more may be written.
    repo.git("tag", "v1.1.0")
    found = evidence(repo, end="v1.1.0")
    assert titles(repo, end="v1.1.0") == ["Lid", "Boil water sooner", "stop the drip", "New logo"]
    assert [change.title for change in found.security] == ["Lid"]
    assert [*found.left_out.values()] == ["not in the changelog"]


def test_a_changelog_whose_entries_all_match_leaves_only_labelled_or_flagged_changes(repo):
    for subject in ("Lid (#1)", "Fix a local name", "fix: stop the drip", "Prevent XSS"):
        repo.commit(subject)
    repo.commit("Release 1.1.0", {"CHANGELOG.md": "## 1.1.0\n- Seal it (#1)\n"})
    repo.git("tag", "v1.1.0")
    assert titles(repo, end="v1.1.0") == ["Lid", "stop the drip", "Prevent XSS"]


def test_a_step_does_not_repeat_its_label_or_number(repo):
    repo.commit("Tuples (#4)", {"a.py": "a", "NEWS.md": "- *Breaking:* unpack the result ([#4])"})
    assert evidence(repo).changes[0].steps == ["unpack the result"]


def test_a_changelog_that_says_little_drops_nothing(repo):
    repo.commit("Speed up the parser")
    repo.commit("Release 1.1.0", {"CHANGELOG.md": "## 1.1.0\n- Various improvements\n"})
    repo.git("tag", "v1.1.0")
    assert "Speed up the parser" in titles(repo, end="v1.1.0")


@pytest.mark.parametrize(
    ("name", "text", "flags"),
    [
        ("changes/12.breaking.rst", "It returns tuples.", (True, False)),
        ("changelog/12.removal.rst", "The `hiss` option is gone.", (True, False)),
        ("news/12.removal.rst", "Deprecated `hiss`.", (False, False)),
        ("newsfragments/12.security", "Lengths are checked.", (False, True)),
        ("changelog.d/12.bugfix.md", "Fixed a hole, :cve:`2099-1`.", (False, True)),
        (".changeset/calm-owls.md", '---\n"lid": major\n---\nIt returns tuples.', (True, False)),
    ],
)
def test_a_fragment_counts_once_though_the_release_folds_it_in(repo, name, text, flags):
    repo.commit("Rework it (#12)", {"a.py": "a", name: text})
    (repo.path / name).unlink()
    repo.commit("Release 1.1.0", {"CHANGES.md": f"## 1.1.0\n- {text.split('---')[-1].strip()}"})
    (change,) = evidence(repo).changes
    assert (change.title, bool(change.breaking), bool(change.security)) == ("Rework it", *flags)


@pytest.mark.parametrize("kind", ["bugfix", "breaking"])
def test_a_fragment_that_is_folded_in_under_security_is_a_security_fix(repo, kind):
    repo.commit("Rework it", {"a.py": "a", f"changes/12.{kind}.md": "Lengths are checked."})
    repo.commit("Release 1.1.0", {"CHANGES.md": "### Security\n- Lengths are checked."})
    assert evidence(repo).security


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_entries_keep_their_lines_however_the_file_was_saved(ending):
    text = "\ufeffVersion 2.0\n-----------\n\n-   One\n    more :pr:`3,4`\n\nFixed:\n* Two\n  a b\n"
    assert list(changelog_entries(text.replace("\n", ending))) == [
        (3, News("", "One more #3, #4")),
        (7, News("Fixed", "Two a b")),
    ]


def test_a_bullet_of_a_few_words_is_the_heading_of_those_below_it():
    text = "* Breaking changes\n  * One\n  * Two\n* Three, in detail\n  * a\n"
    assert list(changelog_entries(text)) == [
        (1, News("Breaking changes", "One")),
        (2, News("Breaking changes", "Two")),
        (3, News("", "Three, in detail * a")),
    ]


BREAKS, SECURES, NEITHER = (True, False), (False, True), (False, False)


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("This release has one breaking change.\n\n- Seal the lid", BREAKS),
        ("- Seal the lid\n\nThe API is not changed, but this is technically breaking.", BREAKS),
        ("This release fixes two vulnerabilities.\n\n- Seal the lid", SECURES),
        ("(POSSIBLY) BREAKING CHANGES:\n- Seal the lid", BREAKS),
        ("Backward Incompatibilities\n~~~\n\nThe lid is sealed.", BREAKS),
        ("Security\n\n- Seal the lid", SECURES),
        ("- Seal the lid (BC break)", BREAKS),
        ("- BC warning: the lid is sealed", BREAKS),
        ("- Fix the lid (breaking change)", BREAKS),
        ("- Fix the lid, breaking change", BREAKS),
        ("- Fix the lid - breaking change", BREAKS),
        ("- Fix the lid, a breaking change", BREAKS),
        ("- Fix the lid, which is a breaking change", BREAKS),
        ("- Fix the lid with a backwards incompatible change", BREAKS),
        ("- Fix the lid. This is a breaking change.", BREAKS),
        ("- The minimum version requirement is now 3.9", BREAKS),
        ("- Seal the lid. This is backwards incompatible.", BREAKS),
        ("- Python 3.8 is no longer supported", BREAKS),
        ("- Kettle has dropped Ruby 2.7", BREAKS),
        ("- The minimum supported Rust version is 1.70", BREAKS),
        ("- Require PHP 8.1", BREAKS),
        ("- The `hiss` argument has been removed.", BREAKS),
        ("- The deprecated `hiss` argument has now been removed.", BREAKS),
        ("- Remove `Lid.hiss`.", BREAKS),
        ("- A leak in the lid has been removed.", NEITHER),
        ("- **SECURITY** Seal the lid, as the security policy asks", SECURES),
        ("- [BUGFIX] Security: seal the lid", SECURES),
        ("- Seal the lid against malicious cups", SECURES),
        ("- Seal the lid, see :ghsa:`aaaa-bbbb-cccc`", SECURES),
        ("There are no breaking changes.\n\n- Seal the lid", NEITHER),
        ("**Security fixes**\n\nNone\n\n### Breaking changes\n\n- None.", NEITHER),
        ("- Seal the lid without breaking changes", NEITHER),
        ("- Fix breaking change in the lid", NEITHER),
        ("- Resolve drips, rust and an accidental breaking change", NEITHER),
        ("- Stay compatible with a backwards incompatible change in inkwell", NEITHER),
        ("- Work around a breaking change in inkwell 7", NEITHER),
        ("- Stop a crash caused by inkwell's breaking change", NEITHER),
        ("- The next release will drop support for Python 3.8", NEITHER),
        ("- Drop Python 3.8 from CI", NEITHER),
        ("- Document the minimum Python version", NEITHER),
        ("### Breaking changes\n- No changes", NEITHER),
        ("- Add a security policy", NEITHER),
        ("- Add an address for vulnerability disclosure", NEITHER),
        ("### Removed\n- Nothing yet.", NEITHER),
        ("- Fix a regression in the MSRV", NEITHER),
        ("\t- Seal the lid\n\t- Drop Python 3.8", BREAKS),
        ("- Add a ReDoS note to README", NEITHER),
        ("### Removed\n- The dependency on inkwell", NEITHER),
        ("### Breaking\n- Removed the dependency on inkwell", BREAKS),
        ("- Drop a scheme, for a smaller attack surface", NEITHER),
        ("* **security:** seal the lid", SECURES),
        (r"- \[SECURITY\] Seal the lid", SECURES),
        ("- A crafted packet could open the lid", SECURES),
        ("- Reject CRLF, to prevent request injection", SECURES),
        ("- Close a firewall bypass", SECURES),
        ("- Fix an XSS found through the vulnerability disclosure programme", SECURES),
        ("- Seal the lid\n\n```\nbreaking: true\n```\n\n[CVE-2099-1]: https://a.invalid", NEITHER),
    ],
)
def test_a_changelog_warns_in_many_forms(text, flags):
    news = tuple(entry for _, entry in changelog_entries(f"## 1.1.0\n\n{text}\n"))
    found = examine([Commit("abc1234", "Seal the lid", news=news)])
    assert (bool(found.breaking), bool(found.security)) == flags


@pytest.mark.parametrize("name", ["CHANGELOG-2.x.md", "docs/source/changes.rst", "RELEASES.md"])
def test_a_changelog_is_found_under_its_other_names(repo, name):
    repo.commit("Lid", {"a.py": "a", name: "### Security\n- Seal it\n"})
    assert evidence(repo).security


@pytest.mark.parametrize("cited", ["https://github.com/a/b/pull/7", "(pr7)", "(Issue 7)"])
def test_an_entry_names_its_change_in_many_ways(repo, cited):
    sha = repo.commit("Lid (#7)")
    repo.commit("Release 1.1.0", {"CHANGELOG.md": f"### Security\n- Seal it {cited}\n"})
    assert [change.id for change in evidence(repo).security] == [sha[:7]]


@pytest.mark.parametrize(
    ("subject", "file"), [("Ship it", "package.json"), ("Out goes 1.1.0", "version.py")]
)
def test_whoever_writes_up_a_release_does_not_take_its_entries(repo, subject, file):
    first = repo.commit("Rename to boilWater")
    second = repo.commit("Spout\n\nIt no longer drips when it pours.")
    entries = "## 1.1.0\n- Water boils sooner\n- Pours without drips\n"
    repo.commit(subject, {"CHANGELOG.md": entries, file: "1.1.0"})
    repo.git("tag", "v1.1.0")
    assert [(change.id, change.title) for change in evidence(repo, end="v1.1.0").changes] == [
        (first[:7], "Rename to boilWater"),
        (second[:7], "Pours without drips"),
    ]


def test_a_title_hides_no_entry_that_it_does_not_tell(repo):
    entries = "- Refactored the boiler code\n- Kettles now whistle\n- The lid is sealed\n"
    sha = repo.commit("Refactor the boiler (#6)", {"a.py": "a", "CHANGELOG.md": entries})
    assert titles(repo) == ["Refactor the boiler", "Kettles now whistle", "The lid is sealed"]
    assert {change.id for change in evidence(repo).changes} == {sha[:7]}


@pytest.mark.parametrize("subject", ["Revving the changelog", "test: cover lids (#3)", "Typo"])
def test_an_entry_does_not_stand_under_a_title_that_is_no_news(repo, subject):
    repo.commit(subject, {"tests/a.py": "a", "CHANGELOG.md": "### Security\n- Seal the lid\n"})
    assert [change.title for change in evidence(repo).security] == ["Seal the lid"]


def test_an_entry_in_its_own_words_goes_under_its_own_heading(repo):
    repo.commit("Fix the build", {"a.py": "a", "CHANGELOG.md": "### Added\n- A whistle\n"})
    assert [(c.title, c.section) for c in evidence(repo).changes] == [("A whistle", "Features")]


def test_a_release_that_names_an_advisory_is_a_doubt_although_an_entry_cites_it(repo):
    repo.commit("Release 1.1.0\n\nFixes CVE-2099-1", {"CHANGELOG.md": "- A whistle\n"})
    assert evidence(repo).doubts[0].advisories == ("CVE-2099-1",)


def test_a_pipeline_is_sent_every_line_of_a_commit_that_makes_several(repo):
    repo.commit("Refactor the boiler", {"a.py": "a", "NEWS": "- Refactored the boiler\n- A lid\n"})
    repo.commit("Release 1.1.0", {"CHANGELOG.md": "- Kettles now whistle\n"})
    first, second = trimmed(read_release(repo.path, "v1", "HEAD")).commits
    assert first.subject == "Refactor the boiler" and "A lid" in first.body
    assert second.subject == "Kettles now whistle"


def test_a_guessed_entry_does_not_take_the_place_of_a_flagged_title(repo):
    repo.commit("Prevent XSS in the kettle")
    repo.commit("Release 1.1.0", {"CHANGELOG.md": "- A larger kettle\n"})
    found = evidence(repo)
    assert [change.title for change in found.security] == ["Prevent XSS in the kettle"]
    assert titles(repo) == ["Prevent XSS in the kettle", "A larger kettle"]


def test_an_advisory_joins_the_only_security_fix(repo):
    sha = repo.commit("Merge commit from fork")
    repo.commit("Release 1.1.0", {"CHANGELOG.md": "- Fix CVE-2099-1\n- [Commits](a)\n"})
    (change,) = evidence(repo).changes
    assert (change.id, change.title) == (sha[:7], "Fix CVE-2099-1")


def test_an_entry_names_its_change_by_its_hash(repo):
    sha = repo.commit("Rework it")
    repo.commit("Release 1.1.0", {"CHANGELOG.md": f"- [#9]: Seal the lid ({sha})\n"})
    assert [change.id for change in evidence(repo).changes] == [sha[:7]]


def test_a_number_belongs_to_the_fix_rather_than_to_its_test(repo):
    repo.commit("Add a failing test for #5", {"tests/a.py": "a"})
    repo.commit("Fix #5")
    repo.commit("Release 1.1.0", {"CHANGELOG.md": "- Seal the lid (#5)\n"})
    assert titles(repo) == ["Fix #5"]


@pytest.mark.parametrize(
    ("start", "end", "breaks"),
    [("v1.4.2", "v2.0.0", True), ("v0.9.0", "v1.0.0", False), ("22.12.0", "23.1.0", False)],
)
def test_a_new_major_version_is_breaking_although_no_change_says_so(repo, start, end, breaks):
    repo.git("tag", start)
    repo.commit("Split the module", {"lid/a.py": "a"})
    repo.git("tag", end)
    assert [end in change.title for change in evidence(repo, start, end).breaking] == [
        True
    ] * breaks
    assert not examine(read_release(repo.path, start, end, folder="lid").commits).breaking


def test_a_major_version_adds_no_line_to_a_known_break(repo):
    repo.git("tag", "v1.4.2")
    repo.commit("feat!: split the module")
    repo.git("tag", "v2.0.0")
    assert titles(repo, "v1.4.2", "v2.0.0") == ["split the module"]


def test_the_number_of_a_request_makes_no_dependency_bump(repo):
    repo.commit("Update paths in README (#385)", {"README.md": "a"})
    assert [*evidence(repo).left_out.values()] == ["tests, docs or tooling"]


def test_an_entry_that_fits_two_changes_keeps_both(repo):
    for subject in ("Boil water in the pot", "Boil water in the pan", "Move a function"):
        repo.commit(subject)
    repo.commit("Release 1.1.0", {"CHANGELOG.md": "## Unreleased\n- Water boils sooner\n"})
    repo.git("tag", "v1.1.0")
    assert titles(repo, end="v1.1.0") == ["Boil water in the pot", "Boil water in the pan"]


def test_a_request_that_bors_merged_is_one_line(repo):
    repo.merge("Auto merge of #5 - a:b, r=c\n\nAdd a whistle", "wip", "More")
    assert titles(repo) == ["Add a whistle"]


@pytest.mark.parametrize("path", ["CHANGES", "Gemfile", "phpunit.xml.dist", "fuzz/lid.rs"])
def test_other_ecosystems_tooling_is_left_out(repo, path):
    repo.commit("Rework it", {path: "a"})
    assert [*evidence(repo).left_out.values()] == ["tests, docs or tooling"]


SUBJECTS = [
    *("feat: add a timer (#1)", "Fix the drip", "Typo", "Release 1.1.0", "Revert #1", "docs: a"),
    *("chore: merge\n\n* feat: one\n* fix: two", "Merge pull request #2 from a/b\n\nFix the drip"),
    *('Revert "Fix the drip"', "Merge branch 'a'", "Merge commit from fork", "Fix CVE-2099-1", ""),
]
NEWS = st.builds(News, st.sampled_from(["", "Security"]), st.sampled_from(SUBJECTS), st.booleans())


@given(
    st.lists(st.tuples(st.sampled_from(SUBJECTS), st.integers(0, 3), st.lists(NEWS, max_size=2)))
)
def test_every_commit_is_listed_or_has_a_reason_and_never_both(history):
    commits, line = [], []
    for number, (message, merged, news) in enumerate(history):
        subject, _, body = message.partition("\n\n")
        id, brings = f"{number:06}a", tuple(line[-merged:] if merged else ())
        line[len(line) - len(brings) :] = [id]
        files = (FileChange("a.py"),)
        commits.append(Commit(id, subject, body, "", files, bool(merged), brings, tuple(news)))
    found = examine(commits)
    ids = [*{change.id for change in found.changes}, *found.left_out]
    assert sorted(ids) == [commit.id for commit in commits]
    assert len({change.key for change in found.changes}) == len(found.changes)


@given(st.lists(st.tuples(st.sampled_from(SUBJECTS), st.lists(NEWS, max_size=3)), max_size=6))
def test_no_entry_of_a_change_that_stands_is_lost(history):
    commits = [
        Commit(f"{number:06}a", message.partition("\n")[0], news=tuple(news))
        for number, (message, news) in enumerate(history)
    ]
    found = examine(commits)
    read = "\n".join(change.body for change in found.changes)
    for commit in (each for each in commits if found.left_out.get(each.id) != "reverted"):
        assert all(entry.text in read for entry in commit.news)
        assert found.security or all(entry.heading != "Security" for entry in commit.news)
