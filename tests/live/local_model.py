"""Set up a real model for the opt-in tests: python -m tests.live.local_model

It installs Ollama from conda-forge and SmolLM2-135M-Instruct from Hugging Face, both in one folder
outside the checkout. Deleting that folder undoes it.
"""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import ollama

HOME = Path(os.environ.get("LOCAL_MODEL_DIR") or Path.home() / ".cache" / "strands-patterns")
NAME = "smollm2-135m"
WITHOUT_TOOLS = f"{NAME}-without-tools"
WEIGHTS = "HuggingFaceTB/SmolLM2-135M-Instruct"
OLLAMA = "ollama=0.24.0=cpu*"

# Ollama offers tools only to a model whose template mentions them.
TOOLS = """{{ if .Tools }}<|im_start|>system
To call a tool, reply <tool_call>{"name": ..., "arguments": {...}}</tool_call>. The tools:
{{ range .Tools }}{{ .Function }}
{{ end }}<|im_end|>
{{ end }}"""
MESSAGES = """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ range .ToolCalls }}<tool_call>
{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
</tool_call>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
# One thread is nearly as fast on a model this small, and does not stall on a busy machine.
MODELFILE = '''FROM .
TEMPLATE """{template}"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
'''


def program():
    folders = [HOME / "ollama" / "bin", HOME / "ollama" / "Library" / "bin"]
    return shutil.which("ollama", path=os.pathsep.join(map(str, folders)))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def environment(address):
    own = {"OLLAMA_HOST": address, "OLLAMA_MODELS": str(HOME / "models"), "OLLAMA_NO_CLOUD": "1"}
    return {**os.environ, **own, "HOME": str(HOME), "USERPROFILE": str(HOME)}


@contextlib.contextmanager
def serving():
    """Yield the address of an Ollama server on loopback, and stop it afterwards."""
    assert program(), "Set up the local model first: python -m tests.live.local_model"
    address = f"http://127.0.0.1:{free_port()}"
    with (HOME / "ollama.log").open("ab") as log:
        server = subprocess.Popen(
            [program(), "serve"], env=environment(address), stdout=log, stderr=log
        )
    try:
        deadline = time.monotonic() + 120
        while not _answers(address):
            assert server.poll() is None and time.monotonic() < deadline, f"see {log.name}"
            time.sleep(0.2)
        yield address
    finally:
        server.terminate()
        server.wait(60)


def _answers(address):
    try:
        ollama.Client(address, timeout=60).list()
    except ConnectionError:
        return False
    return True


def set_up():
    from huggingface_hub import snapshot_download

    if not program():
        conda = next(filter(shutil.which, ["micromamba", "mamba", "conda"]), None)
        if not conda:
            sys.exit("Installing Ollama needs micromamba, mamba or conda on the PATH.")
        channel = ["--override-channels", "-c", "conda-forge"]
        create = [shutil.which(conda), "create", "-y", "-q", "-p", HOME / "ollama"]
        subprocess.run([*create, *channel, OLLAMA], check=True)
    with tempfile.TemporaryDirectory(dir=HOME) as folder, serving() as address:
        files = ["config.json", "*token*.json", "model.safetensors"]
        snapshot_download(WEIGHTS, local_dir=folder, allow_patterns=files)
        for name, template in ((NAME, TOOLS + MESSAGES), (WITHOUT_TOOLS, MESSAGES)):
            modelfile = MODELFILE.format(template=template)
            Path(folder, "Modelfile").write_text(modelfile, encoding="utf-8")
            create = [program(), "create", name]
            subprocess.run(create, cwd=folder, env=environment(address), check=True)
    print(f"{NAME} is ready in {HOME}. Now run: pytest -m opt_in tests/live")


if __name__ == "__main__":
    set_up()
