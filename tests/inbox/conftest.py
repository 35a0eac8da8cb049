import ast
from types import ModuleType

import pytest

from helpers.inbox import DESCRIPTIONS
from helpers.inbox.team import hire_team
from helpers.models import course_model
from helpers.paths import NOTEBOOKS
from tests.lessons import code_cells, read
from tests.taught import DEFINITIONS


@pytest.fixture
def team():
    return [member.as_tool() for member in hire_team(DESCRIPTIONS)]


@pytest.fixture(scope="session")
def definitions_of():
    """Load a lesson's imports, constants, functions and classes, without its demonstrations."""

    def is_definition(node):
        if isinstance(node, ast.Assign):
            return getattr(node.targets[0], "id", "").isupper()
        return isinstance(node, (*DEFINITIONS, ast.Import, ast.ImportFrom))

    def load(lesson):
        source = "\n".join(cell.source for cell in code_cells(read(NOTEBOOKS / f"{lesson}.ipynb")))
        module = ast.Module(list(filter(is_definition, ast.parse(source).body)), [])
        loaded = ModuleType(lesson)
        loaded.model = course_model()
        exec(compile(module, lesson, "exec"), vars(loaded))
        return loaded

    return load
