"""The stop button ends lesson 13's child process. Neither lesson opens a port."""

import sys
import time

import psutil
import pytest
from jupyter_client.manager import start_new_kernel

from helpers.paths import NOTEBOOKS
from tests.in_kernel import listening
from tests.lessons import code_cells, read
from tests.production.cells import APPROVAL


@pytest.mark.skipif(sys.platform == "win32", reason="interrupts with a POSIX signal")
def test_an_interrupted_cell_leaves_no_process_or_port_and_runs_again(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(NOTEBOOKS.parent))
    manager, client = start_new_kernel(startup_timeout=120, cwd=str(tmp_path))
    process = psutil.Process(manager.provisioner.pid)

    def run(source):
        reply = client.execute(source, reply=True, timeout=300)["content"]
        assert reply["status"] == "ok", (source, reply)

    def live_children():
        """An interrupted child can linger as a zombie, which says nothing of the next cell."""
        children = process.children(recursive=True)
        return [each for each in children if each.status() != psutil.STATUS_ZOMBIE]

    try:
        jupyters = listening(process)
        sources = [cell.source for cell in code_cells(read(APPROVAL))]
        first = next(n for n, source in enumerate(sources) if source.startswith("edited = "))
        for source in sources[:first]:
            run(source)
        for source in (sources[first], "import time; in_a_child(lambda: time.sleep(100))"):
            client.execute(source, stop_on_error=False)
            while not live_children():
                assert not client.shell_channel.msg_ready(), "the cell ended with no child"
                time.sleep(0.01)
            manager.interrupt_kernel()
            assert client.get_shell_msg(timeout=60)["content"].get("ename") == "KeyboardInterrupt"
            assert live_children() == []
            assert listening(process) == jupyters
            run(f"{sources[first]}\nassert published(waiting).count('[mail]') == 1")
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
