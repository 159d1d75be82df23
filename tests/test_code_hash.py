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


def package_hash(folder, step, helper="SIZE = 1\nOTHER = 1", top='__version__ = "1"'):
    files = {
        "__init__.py": top,
        "other.py": "",
        "steps/__init__.py": "from .helper import SIZE",
        "steps/helper.py": helper,
        "steps/step.py": step,
    }
    for name, text in files.items():
        (folder / "vesseltrace" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "vesseltrace" / name).write_text(text)
    return code_hash(("vesseltrace.steps.step", "run"), source=folder)


@pytest.mark.parametrize(
    "step",
    [
        "from .helper import SIZE\ndef run(): return SIZE",
        "from . import helper\ndef run(): return helper.SIZE",
        "from . import SIZE\ndef run(): return SIZE",
        "from ..steps.helper import SIZE as S\ndef run(): return S",
        "from .helper import *\ndef run(): return SIZE",
        "def run():\n from .helper import SIZE\n return SIZE",
        "try: from .helper import SIZE\nexcept ImportError: pass\ndef run(): return SIZE",
        "from .helper import SIZE\nSIZE = SIZE + 1\ndef run(): return SIZE",
        "import vesseltrace.steps.helper, vesseltrace.other\n"
        "def run(): return vesseltrace.steps.helper.SIZE",
    ],
)
def test_every_form_of_import_is_followed(step, tmp_path):
    assert package_hash(tmp_path / "a", step) != package_hash(tmp_path / "b", step, "SIZE = 2")


def test_what_cannot_change_a_result_changes_no_hash(tmp_path):
    imports = "from .. import __version__\nfrom .helper import SIZE\n"
    before = imports + "def run(): return SIZE, __version__, 'one message'"
    after = imports + 'def run():\n "Words."\n return (SIZE,\n __version__, "one " "message")  # x'
    assert package_hash(tmp_path / "a", before) == package_hash(
        tmp_path / "b", after, 'SIZE = 1\n"""Its meaning."""\nOTHER = 2', '__version__ = "2"'
    )
