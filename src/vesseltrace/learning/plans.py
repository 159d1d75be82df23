"""Which search each method of the workflow runs."""

from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from vesseltrace.learning import searches
from vesseltrace.learning.candidates import Candidate
from vesseltrace.learning.searches import Search, Target, TuningGrid

PAPER_FEATURES = Candidate(("gabor", "line", "sinthanayothin"), ("saleh",))
# DRIVE has a second observer for its test half only, so the paper's published scores stand in.
DRIVE_OBSERVER = Target(se=0.776, sp=0.973, se_unit=0.059, sp_unit=0.008)
LOCAL_BANDWIDTH = 5.0  # pixels; the value in the first author's thesis
# Fits within the learner's tolerance differ in the criterion by more than one family adds, so a
# single lucky fit would end selection. Kernels are few and costly, and get no second chance.
UNARY_PATIENCE = 2


def plan(search: str, start: Candidate, settings: dict[str, Any], target: Target | None) -> Search:
    """`start` is the choice of the search that this one builds on."""
    match search:
        case "unary" | "dense_crf":
            role = "unary" if search == "unary" else "pairwise"
            if "fixed" in settings:
                fixed: dict[str, Any] = {role: tuple(settings["fixed"])}
                return searches.only(replace(start, **fixed))
            patience = UNARY_PATIENCE if role == "unary" else 0
            families, min_gain = settings["families"], settings["min_gain"]
            return searches.forward(start, role, families, target, min_gain, patience)
        case "local_crf":
            return searches.only(replace(start, local=True))
        case "plain_mean_field":
            return searches.only(replace(start, plain=True))
        case "paper_features":
            return searches.only(PAPER_FEATURES)
        case "dense_crf_tuned":
            return searches.tune(TypeAdapter(TuningGrid).validate_python(settings))
        case _:
            return searches.on_network(
                "network", ("network", "intensity"), LOCAL_BANDWIDTH, settings["min_gain"]
            )
