"""Japanese puns: write them, detect them, train the models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dajare_rl.classifier import Detection, Detector
    from dajare_rl.classifier.rater import Rater
    from dajare_rl.errors import DajareError
    from dajare_rl.generation.results import Candidate, Result
    from dajare_rl.rewriter import Rewriter

__all__ = ["Candidate", "DajareError", "Detection", "Detector", "Rater", "Result", "Rewriter"]
_HOMES = {"DajareError": "errors", "Detection": "classifier", "Detector": "classifier", "Rater": "classifier.rater"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `dajare --help` does not wait for torch."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'rewriter')}"), name)
