"""Kernels run whatever the state of numba's cache."""

import os
import subprocess
import sys

import pytest

KERNEL = """
from vesseltrace.jit import compiled

@compiled
def double(x):
    return 2 * x

assert double(21) == 42
print(sum(double.stats.cache_hits.values()))
"""


@pytest.fixture
def was_cached(tmp_path):
    """Runs the kernel from an install and a home that not even root can write to."""
    (tmp_path / "kernel.py").write_text(KERNEL)
    (tmp_path / "temporary").mkdir()
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA_", "XDG_"))}
    environment |= {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path / "temporary")}
    command = [sys.executable, tmp_path / "kernel.py"]
    return lambda: bool(int(subprocess.check_output(command, env=environment)))


def test_a_read_only_install_has_a_cache_that_mends_itself(was_cached, tmp_path):
    assert not was_cached()
    (cached,) = tmp_path.rglob("*.nbc")
    cached.write_bytes(cached.read_bytes()[:100])
    assert [was_cached(), was_cached()] == [False, True]


def test_a_folder_that_others_can_write_to_is_no_cache(was_cached, tmp_path):
    shared = tmp_path / f"temporary/vesseltrace-{os.getuid()}"
    shared.mkdir()
    shared.chmod(0o777)
    assert not was_cached() and not list(shared.iterdir())
