"""Experimental stimuli for verb senses. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING

from stimgen.defaults import Sampling
from stimgen.errors import GrammarError, StimgenError
from stimgen.version import __version__

if TYPE_CHECKING:
    from stimgen.generate.run import sample
    from stimgen.grammar.check import check_grammar
    from stimgen.installation import copy_data, data, fetch_data, model
    from stimgen.lexicon.listing import senses

__all__ = [
    "GrammarError",
    "Sampling",
    "StimgenError",
    "__version__",
    "check_grammar",
    "copy_data",
    "data",
    "fetch_data",
    "model",
    "sample",
    "senses",
]

# Imported on first use, so that `stimgen --help` does not wait for pandas.
_HOMES = {
    "check_grammar": "grammar.check",
    "copy_data": "installation",
    "data": "installation",
    "fetch_data": "installation",
    "model": "installation",
    "sample": "generate.run",
    "senses": "lexicon.listing",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'stimgen' has no attribute '{name}'")
    return getattr(import_module(f"stimgen.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
