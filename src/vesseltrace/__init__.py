"""Find the blood vessels in retinal photographs, trace them into trees, and measure them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vesseltrace.analysis.single import Analysis as Analysis
    from vesseltrace.analysis.single import analyze as analyze
    from vesseltrace.errors import InputError as InputError
    from vesseltrace.eye.landmarks import Disc as Disc
    from vesseltrace.inspection.loading import load as load
    from vesseltrace.inspection.loading import provenance as provenance
    from vesseltrace.segmentation.models import load_model as load_model
    from vesseltrace.study.batch import analyze_files as analyze_files

__version__ = "0.1.0"

# Imported on first use, so that `vesseltrace --help` and small jobs start at once.
_HOMES = {
    "Analysis": "analysis.single",
    "Disc": "eye.landmarks",
    "InputError": "errors",
    "analyze": "analysis.single",
    "analyze_files": "study.batch",
    "load": "inspection.loading",
    "load_model": "segmentation.models",
    "provenance": "inspection.loading",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'vesseltrace' has no attribute {name!r}")
    return getattr(import_module(f"vesseltrace.{_HOMES[name]}"), name)
