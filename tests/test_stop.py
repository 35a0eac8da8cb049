"""Jupyter's stop button, pressed twice, on the stand-in."""

import os

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from tests.lessons import execute, printed

SET_UP = """
import signal, threading, time
from strands import Agent, tool
from helpers.lesson import start_lesson
from helpers.models import scripted
from helpers.kit import ToolCall
start_lesson()
rounds = []"""
ENDLESS = """
@tool
def press_stop() -> str:
    "Press it twice."
    rounds.append(1)
    for _ in range(2 * (len(rounds) == 1)):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.3)
    return "Again."
model = scripted(lambda request: ToolCall("press_stop"), delay=0.05)
Agent(model=model, tools=[press_stop], callback_handler=None)("Go.", limits={"turns": 9})"""
NEXT = "_ = Agent(model=scripted('Hi.', delay=1), callback_handler=None)('Hi.'); print(rounds)"


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_the_old_run_ends_and_stays_off_the_next_bill():
    cells = [new_code_cell(source) for source in (SET_UP, ENDLESS, NEXT)]
    cells[1].metadata.tags = ["raises-exception"]
    execute(new_notebook(cells=cells))
    assert printed(cells[2]).startswith("[1]\nThis cell: 1 model call,")
