"""The clients on a real Ollama. Set it up with: python -m tests.live.local_model"""

import os

import pytest
from strands.types.exceptions import MaxTokensReachedException

from helpers.cli import main
from helpers.errors import CourseError
from helpers.models import Meter, use_model
from tests.live.agents import Verdict, agent, ask, constrained
from tests.live.local_model import NAME, WITHOUT_TOOLS, serving

pytestmark = pytest.mark.opt_in


def settings(provider, address):
    return {
        "COURSE_MODEL": f"{provider}:{NAME}",
        "OLLAMA_HOST": address,
        "OPENAI_BASE_URL": f"{address}/v1",
        "COURSE_CONTEXT_TOKENS": "8192",  # All that this model has.
        "COURSE_MAX_TOKENS": "48",
        "COURSE_TIMEOUT_SECONDS": "900",  # Parallel agents queue for one core.
    }


@pytest.mark.parametrize("provider", ["ollama", "openai"])
def test_the_server_enforces_a_schema_and_the_reply_replays_without_it(provider, tmp_path):
    def verdicts():
        with Meter() as meter:
            by_agent = agent()("Does it break?", structured_output_model=Verdict).structured_output
            return by_agent, constrained(), [(call.tokens, call.estimated) for call in meter.calls]

    with serving() as address:
        os.environ.update(settings(provider, address), COURSE_RECORD=str(tmp_path / "run.jsonl"))
        *live, bill = verdicts()
    assert [type(verdict) for verdict in live] == [Verdict] * 2
    assert [estimated for _, estimated in bill] == [False] * 2
    use_model(f"replay:{tmp_path / 'run.jsonl'}")
    assert verdicts() == (*live, bill)


@pytest.mark.parametrize("provider", ["ollama", "openai"])
def test_a_cut_reply_is_no_answer(provider):
    with serving() as address, pytest.raises(MaxTokensReachedException):
        os.environ.update(settings(provider, address), COURSE_MAX_TOKENS="2")
        ask("Tell me a long story.")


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
