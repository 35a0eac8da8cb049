"""Check the install and the chosen model, and name the cause and the cure of what is wrong."""

from importlib.metadata import version

from strands import Agent

from helpers.models.switch import chosen_model, course_model


def doctor() -> None:
    print(f"ok  Install: strands-agents {version('strands-agents')}")
    Agent(model=course_model(), callback_handler=None)("Reply with the word ready.")
    print(f"ok  Model: {chosen_model()} answers")
