"""The kit in someone else's project: renamed, with nothing to import but the SDK."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from helpers import kit

ONLY_THE_SDK = """
import sys
sys.modules.update(dict.fromkeys(
    ["helpers", "pandas", "numpy", "matplotlib", "ipywidgets", "IPython", "filelock", "openai",
     "ollama", "strands_tools", "tqdm"]
))
"""
PROJECT = """
import asyncio
from strands import Agent
from app import gauges
from stranger import Stranger

async def request(model, calls):
    with gauges.Meter(cap_usd=0.005) as meter:
        try:
            for number in range(calls):
                await Agent(model, callback_handler=None).invoke_async(f"{calls}, {number}")
        except gauges.CapReached:
            return meter.tokens, "capped"
    return meter.tokens

async def main(model):
    print(await asyncio.gather(*(request(model, calls) for calls in (1, 2, 9))))

asyncio.run(main(gauges.recorded(Stranger(pause=0.01), "run.jsonl")))
print(Agent(gauges.replayed("run.jsonl"), callback_handler=None)("2, 1"))
"""


def run_in(folder, name, code):
    copy = folder / name
    shutil.copytree(Path(kit.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(Path(__file__).with_name("stranger.py"), folder)
    command = [sys.executable, "-c", ONLY_THE_SDK + code]
    return subprocess.check_output(command, cwd=folder, text=True, timeout=120).strip()


def test_a_renamed_copy_meters_caps_records_and_replays(tmp_path):
    bills, reply = run_in(tmp_path, "app/gauges", PROJECT).splitlines()
    assert (bills, reply) == ("[110, 220, (330, 'capped')]", "one two three")


def test_the_example_on_its_page_runs(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "kit.md").read_text(encoding="utf-8")
    example = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    assert "1 model call" in run_in(tmp_path, "kit", example)
