"""Release notes. `names.py` lists what the lessons use, as `releases.sample()`.

Those are imported when first used, so that git can be read before the SDK has loaded.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from helpers.releases.names import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name.isidentifier() and find_spec(f"{__name__}.{name}"):
            return import_module(f"{__name__}.{name}")
        return getattr(import_module(f"{__name__}.names"), name)

    def __dir__() -> list[str]:
        return import_module(f"{__name__}.names").__all__
