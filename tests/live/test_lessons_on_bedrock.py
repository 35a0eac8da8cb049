"""Every lesson through the real BedrockModel and boto3, then from the recording of that run."""

import pytest

from tests.lessons import LESSONS
from tests.live.bedrock_server import BedrockServer
from tests.live.lesson_runs import assert_replays, failures, real_calls, run_live


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_lesson_runs_on_bedrock_and_replays_without_it(lesson, recording):
    with BedrockServer() as server:
        cells = run_live(lesson, server.env | {"COURSE_RECORD": str(recording)})
    assert server.rejected == []
    assert failures(cells) == []
    # An earlier lesson may have recorded every request that this one makes.
    assert real_calls(cells, replayed=(False, True))[0] > 0
    tokens = sum(usage["totalTokens"] for usage in server.billed)
    assert real_calls(cells) == (len(server.billed), tokens)
    assert_replays(lesson, cells, recording)
