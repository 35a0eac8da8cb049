"""Start `strands-patterns lab` as a learner would, with Jupyter's own files in a scratch folder."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time
import urllib.request

COMMAND = [sys.executable, "-c", "import sys, helpers.cli; sys.exit(helpers.cli.main())"]


def fetch(url, **options):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    return direct.open(urllib.request.Request(url, **options), timeout=30)


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def lab(folder, scratch):
    """Yield Jupyter's description of the running server: url, token, hostname, root_dir."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    homes = {f"JUPYTER_{kind}_DIR": str(scratch / kind) for kind in ("RUNTIME", "CONFIG", "DATA")}
    log = scratch / "lab.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            [*COMMAND, "lab", str(folder), "--no-browser", "--port", str(port)],
            env={**os.environ, **homes},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + 120
        while b"is running at" not in log.read_bytes() or not _is_listening(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_bytes()
            time.sleep(0.1)
        yield json.loads(next((scratch / "RUNTIME").glob("jpserver-*.json")).read_bytes())
    finally:
        process.terminate()
        process.wait(60)
