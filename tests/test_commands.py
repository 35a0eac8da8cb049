import json
import os
import subprocess
import sys
import urllib.error

import pytest

from helpers import workspace
from helpers.cli import main
from helpers.paths import NOTEBOOKS
from helpers.workspace import FIRST_LESSON
from tests.lab_server import COMMAND, fetch, lab
from tests.lessons import LESSONS


def test_help_does_not_import_the_sdk():
    code = "import sys, helpers.cli; helpers.cli.build_parser(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "helpers.commands.lab" in modules
    assert not {"strands", "boto3", "pandas", "numpy", "jupyterlab"} & set(modules)


def test_init_copies_every_lesson_and_its_solutions(tmp_path):
    folder = tmp_path / "mes leçons" / "week 1"
    assert main(["init", str(folder)]) == 0
    for lesson in LESSONS:
        assert (folder / lesson.name).read_bytes() == lesson.read_bytes()
        assert (folder / "solutions" / f"{lesson.stem}.md").exists()


def test_init_keeps_an_edited_lesson_and_restores_a_missing_one(tmp_path, capsys):
    main(["init", str(tmp_path)])
    (tmp_path / FIRST_LESSON).write_bytes(b"my work")
    missing = tmp_path / "solutions" / "00_start_here.md"
    missing.unlink()
    main(["init", str(tmp_path)])
    assert (tmp_path / FIRST_LESSON).read_bytes() == b"my work"
    assert missing.exists()
    assert f"Kept your {FIRST_LESSON}" in capsys.readouterr().out


@pytest.mark.skipif(sys.platform == "win32", reason="sets a POSIX limit")
def test_a_failed_write_leaves_no_half_notebook(tmp_path):
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    full = subprocess.run(
        [*COMMAND, "init", str(tmp_path)],
        preexec_fn=small_disk,
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
    )
    assert b"Cannot copy the lessons" in full.stderr
    assert main(["init", str(tmp_path)]) == 0
    assert (tmp_path / FIRST_LESSON).read_bytes() == LESSONS[0].read_bytes()


def test_init_into_a_file_names_the_cause(tmp_path, capsys):
    (tmp_path / "notes").write_bytes(b"mine")
    assert main(["init", str(tmp_path / "notes")]) == 1
    assert "Cannot copy the lessons into" in capsys.readouterr().err
    assert (tmp_path / "notes").read_bytes() == b"mine"


def test_lab_prefers_the_lessons_in_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert workspace.default_folder() == NOTEBOOKS
    monkeypatch.setattr(workspace, "IS_CHECKOUT", False)
    assert workspace.default_folder() == tmp_path / workspace.DEFAULT_FOLDER
    workspace.copy_lessons(tmp_path)
    assert workspace.default_folder() == tmp_path


def test_lab_serves_the_learners_copy_on_loopback_behind_a_token(tmp_path):
    folder = tmp_path / "mes leçons"
    workspace.copy_lessons(folder)
    edited = (folder / FIRST_LESSON).read_bytes().replace(b"Start here", b"My notes")
    (folder / FIRST_LESSON).write_bytes(edited)
    with lab(folder, tmp_path) as server:
        assert server["hostname"] == "127.0.0.1"
        address = f"{server['url']}api/contents/{FIRST_LESSON}"
        with pytest.raises(urllib.error.HTTPError, match="403"):
            fetch(address)
        served = json.load(fetch(address, headers={"Authorization": f"token {server['token']}"}))
        assert "My notes" in served["content"]["cells"][0]["source"]
        assert FIRST_LESSON in fetch(server["url"]).url
    assert (folder / FIRST_LESSON).read_bytes() == edited
