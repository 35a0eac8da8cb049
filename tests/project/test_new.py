"""The command `new`, and the project that it writes. .ci/new-project does this from the wheel."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import boto3
import httpx
import psutil
import pytest
from botocore.stub import Stubber

from helpers.cli import main
from helpers.commands import new
from helpers.paths import NOTEBOOKS
from tests.in_kernel import listening
from tests.live.bedrock_server import BedrockServer
from tests.project.conftest import LESSON
from tests.taught import assert_taught

TOKEN = "a-token-for-the-tests"
# Runs a module in a process that can neither import the course nor open a connection.
ALONE = """
import runpy, sys
sys.modules["helpers"] = None

def refuse(event, arguments):
    if event == "socket.connect" and sys.platform != "win32":
        print("It connected to", arguments[1], flush=True)
        __import__("os")._exit(1)

sys.addaudithook(refuse)
runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
"""


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def test_it_writes_the_whole_template_and_the_kit_and_no_leftovers(tmp_path, monkeypatch):
    template = shutil.copytree(new.TEMPLATE, tmp_path / "template")
    wanted = {p for p in files_in(template) if not re.search(r"cache(__)?\b", str(p))}
    wanted |= {Path("release_desk/kit", p) for p in files_in(new.KIT) if p.suffix != ".pyc"}
    for leftover in ["release_desk/__pycache__/graph.pyc", ".venv/a.py", "state/ledger.sqlite"]:
        (template / leftover).parent.mkdir(exist_ok=True)
        (template / leftover).touch()
    monkeypatch.setattr(new, "TEMPLATE", template)
    assert main(["new", str(tmp_path / "desk")]) == 0
    assert files_in(tmp_path / "desk") == wanted
    assert not (template / "release_desk" / "kit").exists()


def test_it_keeps_what_is_there_and_adds_what_is_missing(tmp_path, capsys):
    (tmp_path / "README.md").write_bytes(b"mine")
    (tmp_path / "pyproject.toml").symlink_to("not yet written")
    assert main(["new", str(tmp_path)]) == 0
    assert (tmp_path / "README.md").read_bytes() == b"mine"
    assert (tmp_path / "pyproject.toml").readlink() == Path("not yet written")
    assert (tmp_path / "release_desk" / "graph.py").exists()
    said = capsys.readouterr().out
    assert "Kept your README.md" in said and "may not run" in said


def test_a_file_in_place_of_the_folder_is_named_and_kept(tmp_path, capsys):
    (tmp_path / "desk").write_bytes(b"mine")
    assert main(["new", str(tmp_path / "desk")]) == 1
    assert "Cannot copy the project into" in capsys.readouterr().err
    assert (tmp_path / "desk").read_bytes() == b"mine"


def test_it_pins_what_the_course_pins():
    def pins(folder):
        text = (folder / "pyproject.toml").read_text(encoding="utf-8")
        return set(re.findall(r"'([\w-]+)(?:\[[^]]*\])?==([\d.]+)'", str(tomllib.loads(text))))

    assert set() < pins(new.TEMPLATE) <= pins(NOTEBOOKS.parent)


def test_the_lesson_teaches_the_projects_graph(project):
    from release_desk import graph, models

    taught = [graph.Release, graph.release_of, graph.writer, graph.find_breaking, graph.is_breaking]
    taught += [graph.write_notes, graph.ask_first, graph.release_graph, models.list_commits]
    assert_taught(LESSON, *taught)


def test_its_own_tests_pass_without_the_course_or_a_network(project):
    command = [sys.executable, "-c", ALONE, "pytest", "-q"]
    tests = subprocess.run(command, cwd=project, capture_output=True, text=True)
    assert tests.returncode == 0, tests.stdout + tests.stderr


def test_the_readmes_runtime_fits_the_api():
    readme = (new.TEMPLATE / "README.md").read_text(encoding="utf-8")
    (call,) = re.findall(r"\.create_agent_runtime(\(.*?\n   \))", readme, re.DOTALL)
    arguments = eval(f"dict{call}", dict.fromkeys(["IMAGE", "ROLE", "APPROVERS"], "x" * 40))
    client = boto3.client("bedrock-agentcore-control", "eu-west-1", endpoint_url="http://127.0.0.1")
    with Stubber(client) as stub:
        stub.add_client_error("create_agent_runtime", "ReachedTheStub")
        with pytest.raises(client.exceptions.ClientError, match="ReachedTheStub"):
            client.create_agent_runtime(**arguments)


@contextmanager
def served(project, state, *options, python=("-c", ALONE), env=None):
    command = [sys.executable, *python, "release_desk", "--port=0", f"--state={state}", *options]
    env = os.environ | {"DESK_APPROVERS": f"lead={TOKEN}", "DOCKER_CONTAINER": "1"} | (env or {})
    with subprocess.Popen(command, cwd=project, env=env, stdout=subprocess.PIPE, text=True) as desk:
        try:
            url = desk.stdout.readline().split()[-1]
            assert [host for host, _ in listening(psutil.Process(desk.pid))] == ["127.0.0.1"]
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                yield client
        finally:
            desk.kill()


def outcome(client, body):
    response = client.post("/invocations", json=body, headers={"X-Approver-Token": TOKEN})
    return json.loads(response.text.strip().split("\n")[-1].removeprefix("data: "))


def test_the_command_refuses_a_flood_and_a_waiting_release_outlives_a_kill(project, tmp_path):
    with served(project, tmp_path) as client:
        unsized = (b" " * 10_000 for _ in range(20))
        assert client.post("/invocations", content=unsized).status_code == 413
        waiting = outcome(client, {"version": "v2", "commits": ["feat!: rename é to 灯"]})
    with served(project, tmp_path) as client:
        published = outcome(client, {"run": waiting["run"], "approve": True})
    assert waiting["status"] == "waiting" and "灯" in waiting["notes"]
    assert published == waiting | {"status": "published", "approver": "lead"}


def test_twenty_bills_agree_with_what_bedrock_charged_for_each(project, tmp_path):
    def rule(request):
        return re.search(r'"version":"(.*?)"', request.prompt)[1]

    releases = [{"version": f"v{n}", "commits": ["fix: a bug"] * n} for n in range(1, 21)]
    with BedrockServer(rule) as bedrock:
        desk = served(project, tmp_path, "--bedrock=eu-west-1", python=["-m"], env=bedrock.env)
        with desk as client, ThreadPoolExecutor(20) as pool:
            outcomes = list(pool.map(lambda release: outcome(client, release), releases))
    # Each release is longer than the one before, so its charge can be told by its size.
    charges = sorted(bedrock.billed, key=lambda usage: usage["inputTokens"])
    for release, got, charge in zip(releases, outcomes, charges, strict=True):
        assert got["notes"].split() == [release["version"]] * 2
        assert got["bill"]["tokens"] == charge["totalTokens"]
        dollars = (3 * charge["inputTokens"] + 15 * charge["outputTokens"]) / 1e6
        assert got["bill"]["usd"] == pytest.approx(dollars)
