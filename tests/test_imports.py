import subprocess
import sys

IMPORT_EVERYTHING = """
import gc, importlib, logging, os, pkgutil, signal, sys, tempfile
import ipywidgets, matplotlib, pandas, strands
from strands.models import Model

def state():
    return {
        "style": {k: repr(v) for k, v in dict.items(matplotlib.rcParams) if k != "backend"},
        "environment": dict(os.environ),
        "tables": pandas.get_option("display.max_colwidth"),
        "logging": [logging.getLogger(name).level for name in ("", "strands", "strands_tools")],
        "interrupts": signal.getsignal(signal.SIGINT),
        "files": os.listdir(tempfile.gettempdir()),
        "models": sum(issubclass(type(each), Model) for each in gc.get_objects()),
        "the SDK": "__new__" in vars(Model),
        "the workflow tool": "strands_tools.workflow" in sys.modules,
    }

before = state()
import helpers
for module in pkgutil.walk_packages(helpers.__path__, "helpers."):
    importlib.import_module(module.name)
print([name for name, value in state().items() if value != before[name]])
"""


def test_importing_the_course_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert subprocess.check_output([sys.executable, "-c", IMPORT_EVERYTHING]).strip() == b"[]"
