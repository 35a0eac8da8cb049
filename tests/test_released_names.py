"""The names that the docs of release 0.1.0 show, and whose move the changelog does not announce."""

import importlib

import pytest

NAMES = {
    "helpers.models": "Meter Request STAND_IN course_model live_sample scripted set_budget skill "
    "stand_in use_model using",
    "helpers.models.doctor": "doctor",
    "helpers.lesson": "start_lesson",
    "helpers.checks": "exercise expect",
    "helpers.display": "draw_cost draw_diagram draw_run draw_timeline draw_topology explore "
    "picture step_through",
    "helpers.horcrux": "BEST Match Player tournament",
    "helpers.horcrux.saves": "resume save",
    "helpers.horcrux.stores": "CloudWatch DynamoDB report",
}


@pytest.mark.parametrize("module", NAMES)
def test_they_are_still_there(module):
    found = importlib.import_module(module)
    assert [name for name in NAMES[module].split() if not hasattr(found, name)] == []
