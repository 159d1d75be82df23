"""How `reproduce` starts, and what it checks before the jobs run."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from runs import ONE_MODEL, ROOT, finished_jobs, save, vesseltrace, write_drive

from vesseltrace import cli
from vesseltrace.data.loading import check_sample
from vesseltrace.data.samples import Sample
from vesseltrace.errors import InputError
from vesseltrace.pipeline.launch import snakemake_command
from vesseltrace.pipeline.memory import available_mb

ODD_NAME = "visit: 1 #2 {é} 'x'"


def run(folder, *arguments, **options):
    (folder / "config.json").write_text(json.dumps(ONE_MODEL))
    own = ["--data", f"data {ODD_NAME}", "--out", ODD_NAME]
    passed_on = [*arguments, "--configfile", "config.json", "--cores", "1"]
    return vesseltrace("reproduce", *own, "--", *passed_on, cwd=folder, **options).text


@pytest.fixture
def folder(tmp_path):
    write_drive(tmp_path / f"data {ODD_NAME}")
    return tmp_path


def test_odd_paths_without_a_home_and_a_cut_cache(folder):
    cache, target = folder / ODD_NAME / "drive/cache/labels.npz", "drive/cache/labels.npz"
    homeless = {k: v for k, v in os.environ.items() if not k.startswith("XDG_")}
    homeless |= {"HOME": os.devnull, "TMPDIR": str(folder)}
    run(folder, target, "--config=seed=1", env=homeless)
    whole = cache.read_bytes()

    cache.write_bytes(whole[: len(whole) // 2])
    text = run(folder, target, "--resources", "mem_mb=123")
    assert f"{cache} is damaged" in text and len(cache.read_bytes()) == len(whole)
    assert re.search(r"Provided resources: .*\b123\b", text)


@pytest.mark.slow
@pytest.mark.parametrize("cores", ["--cores", "--jobs"])
def test_jobs_that_each_need_all_memory_take_turns(cores, folder):
    with_100_mb = (
        "import snakemake.cli, vesseltrace.pipeline.memory as memory;"
        "memory.available_mb = lambda: 100; snakemake.cli.main()"
    )
    (folder / "config.json").write_text(json.dumps(ONE_MODEL | {"data": f"data {ODD_NAME}"}))
    targets = ["drive/cache/labels.npz", "drive/cache/preprocessed.npz"]
    options = [cores, "2", "--configfile", "config.json", "--verbose", "-s", ROOT / "Snakefile"]
    command = [sys.executable, "-c", with_100_mb, *targets, *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert re.findall(r"Execute (\d) jobs|(Finished) job", done.stderr) == 2 * [
        ("1", ""),
        ("", "Finished"),
    ]


@pytest.mark.slow
def test_damage_inside_a_cache_is_named_and_mended(folder):
    cache = folder / ODD_NAME / "drive/cache/preprocessed.npz"
    run(folder, "drive/cache/preprocessed.npz")
    whole = cache.read_bytes()
    cache.write_bytes(whole[:40_000] + b"x" * 100 + whole[40_100:])
    target = "drive/cache/features/line.npz"
    assert f"{cache}: damaged" in run(folder, target, check=False)
    assert finished_jobs(run(folder, target)) == {"drive/cache/preprocessed.npz", target}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep profiles elsewhere")
@pytest.mark.parametrize("words", [["--profile", "slurm"], ["--profile=slurm"]])
def test_the_users_own_slurm_profile_comes_first(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("XDG_CONFIG_HOME", "XDG_CONFIG_DIRS"):
        monkeypatch.setenv(name, str(tmp_path))
    assert Path(snakemake_command(words)[-1]).samefile(ROOT / "profiles/slurm")
    (tmp_path / "snakemake/slurm").mkdir(parents=True)
    (tmp_path / "snakemake/slurm/config.yaml").write_text("jobs: 7")
    assert snakemake_command(words)[-2:] == ["--profile", "slurm"]


@pytest.mark.parametrize(
    ("membership", "file"),
    [
        ("0::/job/step", "job/memory.max"),
        ("3:cpu:/other\n2:memory:/job/step", "memory/job/memory.limit_in_bytes"),
    ],
)
def test_a_containers_memory_limit_counts(membership, file, tmp_path):
    for name, text in {
        "proc/self/cgroup": membership,
        "sys/fs/cgroup/job/step/memory.max": "max",
        f"sys/fs/cgroup/{file}": "7000000\n",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert available_mb(tmp_path) == 7


def test_windows_is_told_to_use_wsl(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["vesseltrace", "reproduce"])
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(SystemExit, match="2"):
        cli.main()
    assert "inside WSL" in capsys.readouterr().err


@pytest.mark.parametrize("with_fov", [False, True])
@pytest.mark.parametrize("kind", ["black", "white", "noise", "flat disc"])
def test_a_blank_training_photograph_is_refused(kind, with_fov, eye, tmp_path):
    pixels = {
        "black": np.zeros_like(eye.photograph),
        "white": np.full_like(eye.photograph, 255),
        "noise": np.random.default_rng(0).poisson(2, eye.photograph.shape).astype(np.uint8),
        "flat disc": eye.fov[..., None] * np.uint8([180, 90, 40]),
    }[kind]
    fov = save(eye.fov, tmp_path / "fov.png") if with_fov else None
    sample = Sample("a", save(eye.photograph // 3, tmp_path / "a.png"), "training", "a", fov=fov)
    check_sample(sample)
    save(pixels, sample.image)
    with pytest.raises(InputError, match="a.png: is blank"):
        check_sample(sample)


def test_a_local_run_leaves_no_timers_to_wake_the_scheduler(tmp_path):
    (tmp_path / "Snakefile").write_text(
        "import threading\n"
        "from vesseltrace.pipeline.polling import stop_polling\n"
        "onstart: stop_polling(workflow)\n"
        "onsuccess: print(sum(isinstance(t, threading.Timer) for t in threading.enumerate()))\n"
        "rule one:\n"
        "    output: 'made'\n"
        "    shell: 'touch {output}'\n"
    )
    command = [sys.executable, "-m", "snakemake", "--cores", "1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "0"
