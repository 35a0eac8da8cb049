"""A widget shows one true bill, keeps text as text, and leaves a still."""

import ipywidgets as widgets
import pandas as pd
import pytest
from strands import Agent

from helpers import kit
from helpers.kit import Meter, explore, scripted, step_through
from helpers.kit import widgets as kit_widgets
from helpers.kit.meter import note_problem


def ask(question="Write <b>this</b> for $1 or $2.", name="desk"):
    return str(Agent(name=name, model=scripted("ok"), callback_handler=None)(question))


def control_of(panel):
    return panel.children[0].children[0]


@pytest.fixture
def displayed(monkeypatch):
    shown = []
    monkeypatch.setattr(kit_widgets, "display", lambda each, **_: shown.append(each))
    return shown


def test_the_bill_follows_every_redraw_and_is_the_only_one():
    with Meter() as cell:
        panel = explore(lambda times: [ask() for _ in range(times)], times=[1, 2])
    assert "1 model call," in panel.bill.value and not cell.calls
    control_of(panel).value = 2
    assert "3 model calls," in panel.bill.value
    assert repr(panel.meter) in panel._repr_mimebundle_()["text/plain"]


def test_a_button_of_your_own_adds_to_the_bill():
    button = widgets.Button()
    panel = kit.Panel([button])

    @button.on_click
    def answer(_):
        with panel.metering():
            panel.show(ask())

    assert not panel.bill.value
    button.click()
    button.click()
    assert "2 model calls," in panel.bill.value


def test_a_problem_is_shown_once_and_until_the_next_redraw():
    def draw(broken):
        if broken:
            note_problem(RuntimeError("<no> rule"))
        return "drawn"

    with Meter() as cell:
        note_problem(RuntimeError("the cell's own"))
        panel = explore(draw, broken=True)
    assert "&lt;no&gt; rule" in panel.bill.value
    assert [str(problem) for problem in cell.problems] == ["the cell's own"]
    control_of(panel).value = False
    assert not panel.bill.value


def test_a_failed_redraw_is_shown_in_place_of_the_old_one_and_is_billed():
    panel = explore(lambda number: ask() + str(1 / number), number=(0, 4))
    with pytest.raises(ZeroDivisionError):
        control_of(panel).value = 0
    assert "ZeroDivisionError" in panel.text.value and "ok" not in panel.text.value
    assert "2 model calls," in panel.bill.value


def test_a_failed_first_draw_still_shows_what_it_cost(displayed):
    with pytest.raises(ZeroDivisionError):
        explore(lambda: ask() + str(1 / 0))
    assert "1 model call," in displayed[0].bill.value


def test_a_cap_around_a_widget_holds():
    with Meter(cap_usd=0), pytest.raises(kit.CapReached):
        explore(ask)


def test_a_reader_with_no_kernel_gets_the_still_and_is_told_to_run_the_cell(displayed):
    explore(lambda: (kit.draw_diagram([("a", "b")]), "A caption."))._ipython_display_()
    still, hint = displayed
    assert still["image/png"].startswith(b"\x89PNG") and "A caption." in still["text/plain"]
    assert "Run this cell" in hint["text/html"]


def test_the_stepper_shows_each_request_as_text_under_a_heading_that_does_not_scroll_with_it():
    with Meter() as meter:
        ask("Hello.", name="first")
        ask(name="second")
    panel = step_through(meter, start_at="second")
    heading, sent, reply, _ = panel.text.value.split("</div>")
    assert "Call 2 of 2: second (stand-in)" in heading and "ok" in reply
    assert "&lt;b&gt;this" in sent and "<b>" not in sent
    assert panel.text.layout.max_height is None
    control_of(panel).value = 1
    assert "Hello." in panel.text.value
    assert "The editor made no call" in step_through(meter, start_at="editor").text.value
    assert "no calls" in step_through(Meter()).text.value


def test_a_table_in_a_panel_stays_text():
    assert "<script>" not in explore(lambda: pd.DataFrame({"task": ["<script>"]})).text.value
