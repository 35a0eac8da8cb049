import json
import os
import subprocess

import pytest

from helpers.cli import main


class Repo:
    """A throwaway repository, untouched by the git configuration of whoever runs the tests."""

    def __init__(self, path):
        self.path, self.count = path, 0
        path.mkdir()
        self.git("init", "-q", "-b", "main")
        self.commit("Start")
        self.git("tag", "v1")

    def git(self, *arguments, stdin="", author="contributor"):
        env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
        env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        identity = "-c", f"user.name={author}", "-c", "user.email=contributor@example.invalid"
        done = subprocess.run(
            ["git", *identity, *map(str, arguments)],
            cwd=self.path,
            env=env,
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            check=True,
        )
        return done.stdout.decode().strip()

    def commit(self, message, files=None, author="contributor"):
        self.count += 1
        for name, content in ({f"code{self.count}.py": b"x\n"} if files is None else files).items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content.encode() if type(content) is str else content)
        self.git("add", "-A")
        options = "--allow-empty", "--allow-empty-message", "--cleanup=verbatim"
        self.git("commit", "-q", *options, "-F", "-", stdin=message, author=author)
        return self.git("rev-parse", "HEAD")

    def partial_clone(self, folder, kind):
        self.git("config", "uploadpack.allowFilter", "true")
        self.git("clone", "-q", "--bare", f"--filter={kind}", self.path.as_uri(), folder)
        return folder

    def revert(self, sha, *options):
        self.git("revert", "--no-edit", *options, sha)
        return self.git("rev-parse", "HEAD")

    def merge(self, message, *branch_messages):
        self.git("switch", "-q", "-C", "topic")
        shas = [self.commit(each) for each in branch_messages]
        self.git("switch", "-q", "main")
        self.git("merge", "-q", "--no-ff", "topic", "-m", message)
        return self.git("rev-parse", "HEAD"), *shas


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "café project")


@pytest.fixture
def notes(capsys):
    """Run the command, and return its JSON."""

    def run(path, start="v1", end="HEAD", *options):
        assert main(["notes", str(path), start, end, "--json", *options]) == 0
        return json.loads(capsys.readouterr().out)

    return run
