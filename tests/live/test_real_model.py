"""The lessons on a real, and very weak, model. Set it up with: python -m tests.live.local_model"""

import os

import pytest

from helpers.cli import main
from helpers.errors import CourseError
from tests.lessons import LESSONS
from tests.live.agents import ask
from tests.live.lesson_runs import assert_replays, failures, real_calls, run_live
from tests.live.local_model import NAME, WITHOUT_TOOLS, serving

pytestmark = pytest.mark.opt_in

SECONDS_A_CELL = 1800


def settings(provider, address):
    return {
        "COURSE_MODEL": f"{provider}:{NAME}",
        "OLLAMA_HOST": address,
        "OPENAI_BASE_URL": f"{address}/v1",
        "COURSE_CONTEXT_TOKENS": "8192",  # All that this model has.
        "COURSE_MAX_TOKENS": "48",
        "COURSE_TIMEOUT_SECONDS": "900",  # Parallel agents queue for one core.
    }


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_lesson_finishes_and_replays_with_the_server_stopped(lesson, recording):
    with serving() as address:
        env = settings("ollama", address) | {"COURSE_RECORD": str(recording)}
        cells = run_live(lesson, env, SECONDS_A_CELL)
    assert failures(cells) == []
    assert real_calls(cells, replayed=(False, True))[0] > 0
    assert_replays(lesson, cells, recording)


def test_a_lesson_finishes_through_the_openai_endpoint():
    with serving() as address:
        cells = run_live(LESSONS[0], settings("openai", address), SECONDS_A_CELL)
    assert failures(cells) == []
    assert real_calls(cells)[0] > 0


@pytest.mark.parametrize("provider", ["ollama", "openai"])
def test_doctor_names_what_a_real_ollama_refuses(provider, capsys):
    with serving() as address:
        os.environ.update(settings(provider, address))
        for model, cause in ((WITHOUT_TOOLS, "support tools, which"), ("absent", "no model")):
            assert main(["doctor", f"{provider}:{model}"]) == 1
            assert cause in capsys.readouterr().err
    assert main(["doctor", f"{provider}:{NAME}"]) == 1
    assert "cannot be reached" in capsys.readouterr().err


@pytest.mark.parametrize("provider", ["ollama", "openai"])
def test_a_prompt_longer_than_the_context_is_refused_not_cut(provider):
    with serving() as address:
        os.environ.update(settings(provider, address))
        with pytest.raises(CourseError, match="does not fit the context"):
            ask("word " * 9000)
