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


@pytest.fixture(scope="module")
def widget(learner):
    """The output of lesson 04's explorer, after Run All."""
    learner.open("04_swarm.ipynb")
    learner.run_all()
    assert learner.errors.count() == 0
    return learner.cells.filter(has_text="kit.explore(").locator(".jp-OutputArea").first


def test_a_widget_has_one_bill_which_follows_its_controls(learner, widget):
    from playwright.sync_api import expect

    expect(widget).to_contain_text("This widget so far: 7 model calls")
    widget.locator("select").first.select_option(label="bugfix")
    expect(widget).to_contain_text("This widget so far: 10 model calls", timeout=60_000)
    shown = widget.inner_text()
    assert shown.count("model calls") == 1 and "Run this cell" not in shown


def test_the_steppers_heading_stays_in_sight(learner, widget):
    stepper = learner.cells.filter(has_text="step_through(meter")
    heading, request = stepper.get_by_text("Call 7 of 7"), stepper.get_by_text("--- sent")
    heading.scroll_into_view_if_needed()
    before = heading.bounding_box(), request.bounding_box()
    request.evaluate("text => text.parentElement.scrollTo(0, 9999)")
    assert heading.bounding_box() == before[0] and request.bounding_box() != before[1]


def test_a_run_that_is_stopped_twice_ends_and_stays_off_the_next_bill(learner, widget):
    cell = learner.cells.last
    endless = (
        "with kit.Meter() as slow: print('Go'); build_swarm(stand_in(delay=60))(prompts['both'])"
    )
    learner.start(cell, endless)
    cell.locator(".jp-OutputArea").get_by_text("Go", exact=True).wait_for()
    learner.page.wait_for_timeout(1000)
    learner.stop(times=2)
    quick = "build_swarm(stand_in(delay=1))(prompts['bugfix']); [c.agent for c in slow.calls]"
    shown = learner.run(cell, quick)
    assert "['changelog_writer']" in shown and "This cell: 2 model calls" in shown


def test_after_a_save_and_a_restart_a_widget_asks_to_be_run(learner, widget):
    from playwright.sync_api import expect

    learner.save_restart_and_reload()
    expect(widget).to_contain_text("model not found", timeout=60_000)  # JupyterLab has given up.
    assert widget.inner_text().strip() == "Run this cell to use its controls."
    assert "model not found" not in learner.page.locator("body").inner_text()
