"""Find the blood vessels in retinal photographs, trace them into trees, and measure them."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vesseltrace.analysis.result import Analysis as Analysis
    from vesseltrace.analysis.single import analyze as analyze
    from vesseltrace.errors import InputError as InputError
    from vesseltrace.eye.corrections import Accept as Accept
    from vesseltrace.eye.corrections import Cut as Cut
    from vesseltrace.eye.corrections import Join as Join
    from vesseltrace.eye.corrections import Reject as Reject
    from vesseltrace.eye.corrections import RemoveVessel as RemoveVessel
    from vesseltrace.eye.corrections import SetDisc as SetDisc
    from vesseltrace.eye.corrections import SetFovea as SetFovea
    from vesseltrace.eye.corrections import SetKind as SetKind
    from vesseltrace.eye.landmarks import Disc as Disc
    from vesseltrace.inspection.loading import load as load
    from vesseltrace.inspection.loading import provenance as provenance
    from vesseltrace.segmentation.models import load_model as load_model
    from vesseltrace.study.batch import analyze_files as analyze_files
    from vesseltrace.study.study import Study as Study
    from vesseltrace.study.study import open_study as open_study

__version__ = "0.2.0"

# ONNX Runtime starts its telemetry as it loads, whoever imports it, and only this stops that.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# Imported on first use, so that `vesseltrace --help` and small jobs start at once.
_MODULES = {
    "analysis.result": ["Analysis"],
    "analysis.single": ["analyze"],
    "errors": ["InputError"],
    "eye.corrections": [
        "Accept",
        "Cut",
        "Join",
        "Reject",
        "RemoveVessel",
        "SetDisc",
        "SetFovea",
        "SetKind",
    ],
    "eye.landmarks": ["Disc"],
    "inspection.loading": ["load", "provenance"],
    "segmentation.models": ["load_model"],
    "study.batch": ["analyze_files"],
    "study.study": ["Study", "open_study"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'vesseltrace' has no attribute {name!r}")
    return getattr(import_module(f"vesseltrace.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
