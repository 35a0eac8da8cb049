"""The git reader, and what the rules make of merges and reverts that git itself wrote."""

import pytest

from helpers.errors import CourseError
from helpers.releases import git
from helpers.releases.evidence import examine
from helpers.releases.git import FileChange, Repository, read_release
from helpers.releases.identifiers import web_address
from helpers.releases.markdown import bullet


def titles(repo, start="v1"):
    return [each.title for each in examine(read_release(repo.path, start, "HEAD").commits).changes]


def test_records_hold_message_files_and_line_counts(repo):
    sha = repo.commit(
        "Fix café\r\n\r\nOne\r\nTwo\r\n", {"src/é x.py": b"a\nb\n", "logo.png": b"\0\1"}
    )
    repo.commit("", {})
    release = read_release(repo.path, "v1", "HEAD")
    first, empty = release.commits
    assert (first.id, first.subject, first.body) == (sha[:7], "Fix café", "One\nTwo")
    assert first.files == (FileChange("logo.png", 0, 0), FileChange("src/é x.py", 2, 0))
    assert (empty.message, empty.files, release.project) == ("", (), "café project")


def test_a_message_in_a_declared_encoding_is_converted(repo):
    repo.git("config", "i18n.commitEncoding", "ISO-8859-1")
    repo.commit("Fix résumé".encode("latin-1"))
    assert titles(repo) == ["Fix résumé"]


def test_a_bare_clone_gives_the_same_commits(repo, tmp_path):
    repo.commit("Add a thing", {"src/a.py": b"a\n", "CHANGELOG.md": b"- A thing\n"})
    repo.git("clone", "-q", "--bare", ".", tmp_path / "bare.git")
    whole, bare = (read_release(path, "v1", "main") for path in (repo.path, tmp_path / "bare.git"))
    assert whole.commits == bare.commits
    assert (bare.project, bare.remote) == ("bare", None)


def test_the_users_configuration_changes_nothing(repo, tmp_path, monkeypatch):
    repo.merge("Merge branch 'topic'", "Fix é", "Add ü")
    repo.git("notes", "add", "-m", "BREAKING CHANGE: a note")
    before = read_release(repo.path, "v1", "HEAD")
    settings = "log.showSignature=true log.decorate=full color.ui=always format.pretty=oneline "
    settings += "i18n.logOutputEncoding=UTF-16 core.abbrev=4 diff.external=false diff.relative=true"
    for setting in settings.split():
        repo.git("config", *setting.split("="))
    monkeypatch.setenv("GIT_DIR", str(tmp_path))
    assert read_release(repo.path, "v1", "HEAD") == before


def test_a_name_that_looks_like_an_option_is_only_a_name(repo, tmp_path):
    for name in (f"--output={tmp_path / 'written'}", "--all", "^v1", "v1..HEAD", ""):
        with pytest.raises(CourseError, match="no such tag, branch or commit"):
            read_release(repo.path, name, "HEAD")
    assert not (tmp_path / "written").exists()


def test_a_partial_clone_is_read_without_fetching(repo, tmp_path):
    repo.commit("Add a thing")
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--bare", "--filter=blob:none", repo.path.as_uri(), tmp_path / "thin")
    assert read_release(tmp_path / "thin", "v1", "main").commits[0].files == (
        FileChange("code2.py"),
    )


def test_a_fix_that_from_already_has_as_a_backport_is_not_news(repo):
    repo.commit("Add a thing")
    repo.commit("Add nothing yet", {})
    fix = repo.commit("Fix CVE-2099-1")
    repo.git("switch", "-q", "-c", "stable", "v1")
    repo.git("cherry-pick", fix)
    repo.commit("Release 1.1", {})
    repo.git("switch", "-q", "main")
    assert titles(repo, "stable") == ["Add a thing", "Add nothing yet"]


def test_versions_on_two_branches_can_be_reversed_too(repo):
    repo.commit("Add a thing")
    repo.git("tag", "v2.0.0")
    repo.git("switch", "-q", "-c", "stable", "v1")
    repo.commit("Fix a thing")
    repo.git("tag", "v1.10.0")
    with pytest.raises(CourseError, match="reversed"):
        read_release(repo.path, "v2.0.0", "v1.10.0")


def test_a_range_past_the_limit_is_refused(repo, monkeypatch):
    monkeypatch.setattr(git, "MOST_COMMITS", 1)
    repo.commit("One")
    assert titles(repo) == ["One"]
    repo.commit("Two")
    with pytest.raises(CourseError, match="more than 1 commits"):
        titles(repo)


@pytest.mark.parametrize(("reverts", "left"), [(1, []), (2, ["Add a thing"]), (3, [])])
def test_reverts_of_reverts(repo, reverts, left):
    sha = repo.commit("Add a thing")
    for _ in range(reverts):
        sha = repo.revert(sha)
    assert titles(repo) == left


@pytest.mark.parametrize(
    ("message", "left"),
    [
        ('Revert "feat!: add a thing (#7)" (#8)\n\nThis reverts commit ' + "a1" * 20, []),
        ('Revert "feat!: add a thing" (#8)', []),
        ("revert: feat!: add a thing", []),
        ("Revert #7", ["add a thing", "Revert #7"]),
        ("Tidy (#8)\n\n* Revert it\n\nThis reverts commit SHA.\n\n* Tidy", ["Tidy"]),
        ("Cache instead\n\nThis reverts commit SHA and adds a cache.", ["Cache instead"]),
        ("Undo half\n\nThis partially reverts commit SHA.", ["add a thing", "Undo half"]),
        ("Revert to blue\n\nUnlike SHA", ["add a thing", "Revert to blue"]),
    ],
)
def test_ways_to_word_a_revert(repo, message, left):
    repo.commit(message.replace("SHA", repo.commit("feat!: add a thing (#7)")))
    assert titles(repo) == left


def test_a_backported_revert_finds_the_backported_change(repo):
    repo.commit("[2.x] Drop support for Python 3.8")
    repo.commit(f'[2.x] Revert "Drop support for Python 3.8"\n\nThis reverts commit {"a1" * 20}.')
    assert titles(repo) == []


@pytest.mark.parametrize(
    ("name", "hint"), [("v1..main", "two arguments"), ("stable", "write origin/stable")]
)
def test_a_name_that_git_users_would_type_gets_a_hint(repo, name, hint):
    repo.git("update-ref", "refs/remotes/origin/stable", repo.commit("Add a thing"))
    with pytest.raises(CourseError, match=hint):
        read_release(repo.path, "v1", name)


def test_a_revert_of_an_earlier_release_is_a_change(repo):
    sha = repo.commit("Add a thing")
    repo.git("tag", "v2")
    repo.revert(sha)
    assert titles(repo, "v2") == ['Revert "Add a thing"']


def test_reverting_a_merge_takes_its_branch_along(repo):
    merge, *_ = repo.merge("Merge pull request #7 from a/b\n\nfeat!: things", "Add one", "Add two")
    repo.commit("Fix another")
    repo.revert(merge, "-m", "1")
    assert titles(repo) == ["Fix another"]


def test_reverting_a_branch_takes_its_merge_along(repo):
    _, sha = repo.merge("Merge pull request #7 from a/b\n\nfeat!: things", "Add one")
    repo.revert(sha)
    assert titles(repo) == []


def test_a_pull_request_lends_its_title_number_and_flags_to_its_only_commit(repo):
    repo.merge("Merge pull request #7 from a/b\n\nfeat!: things", "Add one")
    (change,) = examine(read_release(repo.path, "v1", "HEAD").commits).changes
    assert (change.title, change.references, change.breaking) == ("things", ("#7",), "things")


def test_gitlabs_merge_request_becomes_a_link(repo):
    repo.merge("Merge branch 'b' into 'main'\n\nAdd one\n\nSee merge request a/b/c!7", "Add one")
    (change,) = examine(read_release(repo.path, "v1", "HEAD").commits).changes
    link = "[a/b/c!7](https://git.example.com/a/b/c/-/merge_requests/7)"
    assert link in bullet(change, "https://git.example.com/a/b/c")


def test_a_list_of_conflicts_is_no_title(repo):
    repo.merge("Merge branch 'topic'\n\n# Conflicts:\n#\ta.py", "Add one", "Add two")
    assert titles(repo) == ["Add one", "Add two"]


def test_a_changelog_pasted_into_the_release_commit_is_not_listed_again(repo):
    repo.commit("feat!: add a thing")
    repo.commit("chore(release): 2.0.0 [skip ci]\n\n### BREAKING CHANGES\n\n* add a thing")
    assert titles(repo) == ["add a thing"]


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("git@github.com:owner/project.git", "https://github.com/owner/project"),
        ("git@github.com-work:owner/project", "https://github.com/owner/project"),
        ("git@github.com-my-work:acme/kettle.git", "https://github.com/acme/kettle"),
        ("git@work.github.com:acme/kettle.git", "https://github.com/acme/kettle"),
        ("git@git.example.com-work:acme/kettle.git", None),
        ("git@github-work:acme/kettle.git", None),
        ("git@github.work:acme/kettle.git", None),
        ("git@git.my-firm.com:acme/kettle.git", "https://git.my-firm.com/acme/kettle"),
        ("ssh://git@ssh.github.com:443/owner/project.git", "https://github.com/owner/project"),
        (
            "https://user:dummy@github.com/owner/project.js.git/",
            "https://github.com/owner/project.js",
        ),
        ("https://user:du/m@m#y@git.example.com/a/b?token=dummy", "https://git.example.com/a/b"),
        ("http://git.example.com:3000/a/b/c.git", "http://git.example.com:3000/a/b/c"),
        ("ssh://git@git.example.com:2222/a/b.git", "https://git.example.com/a/b"),
        ("https://git.example.com/a/b)[x](y", None),
        ("https://dev.azure.com/a/b/_git/c", None),
        ("/srv/git/a/b.git", None),
        ("../example.com/a/b", None),
        ("C:/git/a/b", None),
        ("file:///srv/a/b", None),
    ],
)
def test_web_address(url, address):
    assert web_address(url) == address


def test_a_fork_links_to_its_upstream(repo):
    repo.git("remote", "add", "origin", "git@git.example.com:me/project.git")
    repo.git("remote", "add", "upstream", "git@git.example.com:them/project.git")
    assert Repository(repo.path).remote == "https://git.example.com/them/project"


@pytest.mark.parametrize(
    ("url", "short", "long"),
    [
        ("hub:acme/kettle.git", "hub:", "git@github.com:"),
        ("https://github.com/acme/kettle", "https://github.com/", "https://mirror.example.com/a/"),
    ],
)
def test_a_remote_that_uses_instead_of(repo, url, short, long):
    repo.git("remote", "add", "origin", url)
    repo.git("config", f"url.{long}.insteadOf", short)
    assert Repository(repo.path).remote == "https://github.com/acme/kettle"


def test_a_repository_with_no_config_file_is_read(repo):
    repo.commit("Add a thing")
    (repo.path / ".git" / "config").unlink()
    assert titles(repo) == ["Add a thing"]


def test_a_treeless_clone_is_told_a_cure_that_works(repo, tmp_path):
    repo.commit("Add a thing")
    clone = repo.partial_clone(tmp_path / "thin", "tree:0")
    with pytest.raises(CourseError, match="treeless") as refusal:
        read_release(clone, "v1", "main")
    repo.git("-C", clone, *str(refusal.value).split("`")[1].split()[1:])
    assert read_release(clone, "v1", "main").commits[0].subject == "Add a thing"


@pytest.mark.parametrize("blobless", [False, True])
@pytest.mark.parametrize("as_request", [False, True])
def test_an_edited_backport_is_known_by_its_trailer(repo, tmp_path, notes, blobless, as_request):
    if as_request:
        _, fix = repo.merge("Merge pull request #7 from a/b\n\nCheck (CVE-2099-1)", "Check lengths")
    else:
        fix = repo.commit("Fix CVE-2099-1", {"fix.py": b"a\n"})
    repo.commit("Add a thing")
    repo.git("switch", "-q", "-c", "stable", "v1")
    repo.commit(f"[1.x] The fix\n\n(cherry picked from commit {fix})", {"fix.py": b"a\nb\n"})
    repo.git("switch", "-q", "main")
    path = repo.partial_clone(tmp_path / "thin", "blob:none") if blobless else repo.path
    found = notes(path, "stable", "main")
    assert "CVE" not in found["markdown"] and "Add a thing" in found["markdown"]
    assert ("partial clone" in found["markdown"]) == blobless


def test_a_package_of_a_monorepo_gets_only_its_own_changes(repo, tmp_path, notes):
    repo.commit("feat: add a hinge", {"packages/lid/hinge.py": b"a\n"})
    repo.commit("feat!: pour left", {"packages/spout/pour.py": b"a\n"})
    repo.commit("feat!: rename it", {"packages/lid-extras/a.py": b"a\n"})
    repo.commit("Seal it", {"packages/lid/CHANGELOG.md": b"## Security\n- Seal it\n", "a.py": b""})
    repo.git("clone", "-q", "--bare", ".", tmp_path / "bare.git")
    found = notes(repo.path / "packages" / "lid")
    assert found == notes(tmp_path / "bare.git", "v1", "HEAD", "--path", "./packages/lid/")
    assert found["markdown"].startswith("# lid ") and "hinge" in found["markdown"]
    assert (found["breaking"], found["security"]) == (False, True)
    with pytest.raises(CourseError, match="anything under packages/lids/"):
        read_release(repo.path, "v1", "HEAD", folder="packages/lids")
