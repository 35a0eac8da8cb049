"""Lesson 15's servers end with their cells, and are all that a lesson may reach."""

import socket
import subprocess
import sys
import time

import psutil
import pytest
from jupyter_client.manager import start_new_kernel

from helpers.paths import NOTEBOOKS
from tests.in_kernel import listening
from tests.lessons import code_cells, read
from tests.project.conftest import LESSON

# Words in a cell, and what it has started by the time it is interrupted.
MOMENTS = [
    ("outcomes = send_all(", "port"),
    ("in_turn = send_all(", "port"),
    ("with tracker_tools(TRACKER)", "process"),
    ("subprocess.Popen(", "process"),
    ("subprocess.Popen(", "port"),
]
WATCHED = """
import socket, sys
from tests import in_kernel
in_kernel.watch_network()
own = socket.create_server(("127.0.0.1", 0))
socket.create_connection(own.getsockname())
for address in [("127.0.0.1", int(sys.argv[1])), ("localhost", own.getsockname()[1])]:
    try:
        socket.create_connection(address)
    except OSError as error:
        print(error)
print(len(in_kernel.connections))
"""


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(NOTEBOOKS.parent))
    manager, client = start_new_kernel(startup_timeout=120, cwd=str(tmp_path))
    yield manager, client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.mark.skipif(sys.platform == "win32", reason="interrupts with a POSIX signal")
def test_an_interrupted_cell_leaves_no_process_or_port_and_runs_again(kernel):
    manager, client = kernel
    process = psutil.Process(manager.provisioner.pid)
    jupyters, interrupted = listening(process), []

    def started():
        return {"port": listening(process) - jupyters, "process": process.children(recursive=True)}

    def run(source):
        reply = client.execute(source, reply=True, timeout=300)["content"]
        assert reply["status"] == "ok", (source, reply)

    for cell in code_cells(read(NOTEBOOKS / f"{LESSON}.ipynb")):
        for words, kind in (moment for moment in MOMENTS if moment[0] in cell.source):
            run("usual, offline.delay = offline.delay, 20")  # So that the cell cannot end first.
            client.execute(cell.source, stop_on_error=False)
            while not started()[kind]:
                assert not client.shell_channel.msg_ready(), f"{words} ended with no {kind}"
                time.sleep(0.01)
            manager.interrupt_kernel()
            reply = client.get_shell_msg(timeout=300)["content"]
            assert reply.get("ename") == "KeyboardInterrupt", words
            assert not any(started().values()), words
            interrupted.append((words, kind))
            run("offline.delay = usual")
        run(cell.source)
        assert not any(started().values()), cell.source
    assert interrupted == MOMENTS


def test_the_network_watch_refuses_a_server_that_is_not_the_lessons_own():
    with socket.create_server(("127.0.0.1", 0)) as other:
        command = [sys.executable, "-c", WATCHED, str(other.getsockname()[1])]
        said = subprocess.check_output(command, cwd=NOTEBOOKS.parent, text=True)
    assert said.count("a lesson used the network") == 2
    assert said.endswith("2\n")
