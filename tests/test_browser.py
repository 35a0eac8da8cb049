"""A learner's first minutes in a real browser. Needs `chromium` on PATH and the `browser` extra."""

import pytest

from helpers.workspace import FIRST_LESSON
from tests.lessons import LESSONS, solutions

pytestmark = pytest.mark.opt_in


@pytest.fixture(scope="module")
def learner(tmp_path_factory):
    from tests import browser

    scratch = tmp_path_factory.mktemp("browser")
    with browser.learner(scratch / "mes leçons", scratch) as session:
        yield session


def test_run_all_move_a_slider_and_solve_an_exercise(learner):
    from playwright.sync_api import expect

    learner.open(FIRST_LESSON)
    learner.run_all()
    assert learner.errors.count() == 0

    stepper = learner.cells.filter(has_text="step_through(meter)")
    expect(stepper).to_contain_text("Call 1 of 2")
    stepper.locator(".noUi-handle").press("ArrowRight")
    expect(stepper).to_contain_text("Call 2 of 2")

    exercise = learner.cells.filter(has_text="check.flat_bill")
    expect(exercise).to_contain_text("Not yet")
    assert "Correct." in learner.run(exercise, solutions(LESSONS[0])[1])
