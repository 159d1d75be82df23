"""The wheel, outside the checkout, with the base dependencies alone."""

import json
import os
import subprocess
import sys

import pytest
from runs import ROOT, TINY, save

pytestmark = pytest.mark.slow
PLATFORMS = [
    "x86_64-manylinux_2_28",
    "x86_64-pc-windows-msvc",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
]


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13"])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_no_compiler_is_needed_where_the_readme_says_so(platform, python):
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", ROOT / "pyproject.toml"]
    command += ["--python-platform", platform, "--python-version", python]
    command += ["--only-binary", ":all:", "--no-binary", "connection-pool"]  # which is plain Python
    subprocess.run(command, env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}, check=True)


def test_the_wheel_reproduces_and_analyses(tmp_path, retina):
    folder = tmp_path / "a folder"
    save(retina, folder / "eyes/left eye.jpg")
    (folder / "small.json").write_text(json.dumps(TINY | {"methods": ["dense_crf"]}))
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*command):
        subprocess.run(command, cwd=folder, env=environment, check=True)

    run(sys.executable, "-m", "build", "--outdir", "dist", ROOT)
    run(os.environ.get("VESSELTRACE_PYTHON", sys.executable), "-m", "venv", "env")
    run("env/bin/pip", "install", "--quiet", *folder.glob("dist/*.whl"))
    run("env/bin/vesseltrace", "analyze", "eyes", "--out", "my results")
    run("env/bin/vesseltrace", "reproduce", "--out", "my run", "--", "--configfile", "small.json")
    assert (folder / "my results/left eye/av.png").exists()
    assert (folder / "my run/demo/report.html").exists()
