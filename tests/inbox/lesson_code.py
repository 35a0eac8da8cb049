"""A lesson's imports, constants, functions and classes, without its demonstrations."""

import ast
from types import ModuleType

from helpers.paths import NOTEBOOKS
from tests.lessons import code_cells, read
from tests.taught import DEFINITIONS


def definitions_of(lesson, model):
    def is_definition(node):
        if isinstance(node, ast.Assign):
            return getattr(node.targets[0], "id", "_")[0].isupper()
        return isinstance(node, (*DEFINITIONS, ast.Import, ast.ImportFrom))

    source = "\n".join(cell.source for cell in code_cells(read(NOTEBOOKS / f"{lesson}.ipynb")))
    module = ast.Module(list(filter(is_definition, ast.parse(source).body)), [])
    loaded = ModuleType(lesson)
    loaded.model = model
    exec(compile(module, lesson, "exec"), vars(loaded))
    return loaded
