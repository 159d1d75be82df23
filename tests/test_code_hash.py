import shutil

import pytest
from runs import ROOT

from vesseltrace.code_hash import code_hash

STEPS = {
    "gabor": (
        ("vesseltrace.steps.features", "compute"),
        ("vesseltrace.features.families.gabor", None),
    ),
    "line": (
        ("vesseltrace.steps.features", "compute"),
        ("vesseltrace.features.families.line", None),
    ),
    "candidate": (("vesseltrace.steps.crf", "candidate"),),
    "trace": (("vesseltrace.steps.trace", "write_folders"),),
}


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("features/families/gabor.py", "MARGIN = 24", "MARGIN = 25", {"gabor"}),
        ("features/oriented.py", "np.arange(12)", "np.arange(13)", {"line"}),
        ("features/oriented.py", "ksize=3", "ksize=5", set()),  # in a function neither calls
        ("features/oriented.py", "The largest mean", "The greatest mean", set()),
        ("crf/grid.py", "PAD = 2", "PAD = 3", {"candidate"}),  # behind a late import
        ("crf/grid.py", "# empty cells", "# spare cells", set()),
        ("tracing/belief.py", "TIE = 1e-3", "TIE = 1e-2", {"trace"}),
    ],
)
def test_an_edit_changes_exactly_the_steps_that_reach_it(file, old, new, changed, tmp_path):
    shutil.copytree(ROOT / "src", tmp_path / "src", ignore=shutil.ignore_patterns("__pycache__"))
    path = tmp_path / "src/vesseltrace" / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    hashes = {
        name: {code_hash(*roots), code_hash(*roots, source=tmp_path / "src")}
        for name, roots in STEPS.items()
    }
    assert {name for name, found in hashes.items() if len(found) == 2} == changed
