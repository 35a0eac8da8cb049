"""The one kind of error that is meant for the learner rather than for a debugger."""


class CourseError(Exception):
    """Names a cause and a cure. Commands and cells show it without a traceback."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of the traceback."""
        return [f"{type(self).__name__}: {self}"]
