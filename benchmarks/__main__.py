"""`python -m benchmarks [SUITE...]` prints each suite as a Markdown table."""

import argparse
from importlib import import_module

import pandas as pd

from vesseltrace.reporting.tables import Table

TIMINGS = ["features", "inference", "learner", "segmenters", "tracing", "analysis"]
TIMINGS += ["photographs", "commands"]
OTHERS = [
    "scale",
    "review",
    "fields",
    "agreement",
    "pvbm",
    "landmarks",
    "limits",
    "flags",
    "projection",
]
OTHERS += ["optimality", "constants"]
OTHERS += ["stability", "stability_regions", "standard_errors"]  # these share their analyses
OTHERS += ["stability_narrow", "kinds"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("suites", nargs="*", help=f"default: {TIMINGS}; also {OTHERS}")
for name in parser.parse_args().suites or TIMINGS:
    suite = import_module(f"benchmarks.{name}")
    print(Table(name, suite.__doc__, pd.DataFrame(suite.rows()), "one run").markdown(), flush=True)
