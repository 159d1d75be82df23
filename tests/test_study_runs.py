"""Runs that meet odd folders, are killed, or fill the disk."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from runs import COMMAND, ROOT, reproduce, save, vesseltrace
from studies import contents, resave_summary, summary

import vesseltrace as api
from vesseltrace import InputError, analyze_files
from vesseltrace.files import remove
from vesseltrace.study import pool

HASHES = """
import json
from vesseltrace.study.staleness import current_code
print(json.dumps(vars(current_code())))
"""


def broken(path):
    """Gets a row and a folder at no cost."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("not a picture")


def test_photographs_in_the_studys_own_folder_are_analysed(tmp_path, retina):
    broken(tmp_path / "in/left.jpg")
    save(retina, tmp_path / "in/right/eye.png")
    for _ in range(2):
        assert analyze_files(tmp_path / "in", tmp_path / "in/right") == {"ok": 1, "failed": 1}
        (tmp_path / "in/right/eye/fov.png").write_text("cut")


def test_a_newer_versions_result_is_left_alone(tmp_path, retina):
    analyze_files(save(retina, tmp_path / "in/a.png"), tmp_path / "in/newer")
    record = tmp_path / "in/newer/a/result.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"version": 99}))
    before = contents(tmp_path / "in")
    with pytest.raises(InputError, match="result.json: format version 99 needs a newer"):
        analyze_files(tmp_path / "in", tmp_path / "in/newer")
    assert contents(tmp_path / "in") == before
    assert analyze_files(tmp_path / "in", tmp_path / "other").total() == 1


def test_a_link_to_itself_gets_a_row(tmp_path, retina):
    save(retina[..., 0] > 20, tmp_path / "fov.png")
    broken(tmp_path / "in/a.png")
    (tmp_path / "in/loop.png").symlink_to("loop.png")
    (tmp_path / "sheet.csv").write_text("image,fov\na.png,fov.png\n")
    for _ in range(2):
        counts = analyze_files(tmp_path / "in", tmp_path / "out", sheet=tmp_path / "sheet.csv")
        assert counts == {"failed": 2}


def test_folder_names_suit_windows(tmp_path):
    names = ['a<b>:"c|?*', "CON", "nul.x", "dot.", "space ", "tab\tbed", "..", "summary.csv"]
    for name in [*names, "_kept", os.fsdecode(b"caf\xe9")]:
        broken(tmp_path / f"in/{name}.png")
    analyze_files(tmp_path / "in", tmp_path / "out", jobs=1)
    folders = [row["folder"] for row in summary(tmp_path / "out")]
    assert len(set(folders)) == len(names) + 2
    for folder in folders:
        assert not set(folder) & set('<>:"/\\|?*\t') and not folder.endswith((".", " "))
        assert folder.split(".")[0].upper() not in ("CON", "NUL", "", "_KEPT")


def test_a_full_disk_names_the_folder_and_keeps_the_result(tmp_path, retina, monkeypatch):
    analyze_files(save(retina, tmp_path / "a.png"), tmp_path / "out")
    before = contents(tmp_path / "out")

    def full(*arguments):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(OSError, match=f"No space left on device: '{tmp_path / 'out/a'}'"):
        analyze_files(save(retina[::-1], tmp_path / "a.png"), tmp_path / "out")
    assert contents(tmp_path / "out") == before


def test_inspect_names_a_cut_picture(tmp_path, retina):
    path = save(retina[..., 0], tmp_path / "trees.png")
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match="trees.png"):
        api.load(path)


@pytest.mark.slow
def test_a_photograph_that_kills_its_worker_costs_one_row(tmp_path, monkeypatch):
    def run(task):
        from vesseltrace.study.worker import run_task

        return os._exit(9) if task.folder.name == "3" else run_task(task)

    for number in range(7):
        broken(tmp_path / f"in/{number}.png")
    monkeypatch.setattr(pool, "_run", run)
    analyze_files(tmp_path / "in", tmp_path / "out", jobs=2)
    died = ["died" in row["reason"] for row in summary(tmp_path / "out")]
    assert died == [number == 3 for number in range(7)]


@pytest.mark.slow
@pytest.mark.parametrize("stop", ["worker", signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_leaves_no_workers_and_goes_on(stop, tmp_path, retina):
    for number in range(8):
        save(retina, tmp_path / f"in/{number}.ppm")
    arguments = ["analyze", "in", "--out", "out", "--jobs", "2"]
    run = psutil.Popen([*COMMAND, *arguments], cwd=tmp_path, stderr=subprocess.PIPE, text=True)
    while not list(tmp_path.glob("out/*/graph.json")):
        assert run.poll() is None, run.stderr.read()
        time.sleep(0.05)
    children = run.children(recursive=True)
    if stop == "worker":
        max(children, key=lambda child: child.memory_info().rss).kill()
    else:
        run.send_signal(stop)
    messages = run.communicate(timeout=120)[1]  # ends once no worker holds the pipe
    assert "Traceback" not in messages
    assert run.returncode == {"worker": 0, signal.SIGTERM: 143, signal.SIGKILL: -9}[stop]
    assert stop == "worker" or len(list(tmp_path.glob("out/*/result.json"))) < 8
    vesseltrace(*arguments, cwd=tmp_path)
    rows = summary(tmp_path / "out")
    assert [(row["status"], row["edited_files"]) for row in rows] == [("ok", "")] * 8


@pytest.mark.slow
def test_the_sharded_target_redoes_what_is_gone_and_keeps_a_users_column(tmp_path, retina):
    out, config = tmp_path / "results/analysis", {"analyze": {"photographs": "in", "shards": 1}}
    analyze_files(save(retina, tmp_path / "in/a.png"), out)
    reproduce(tmp_path, config, "analyze")
    resave_summary(out, lambda row: row | {"grade": "02"})
    rows = summary(out)
    for gone in ("a", "summary.csv"):
        remove(out / gone)
        reproduce(tmp_path, config, "analyze")
        assert summary(out) == rows and (out / "a/av.png").exists()


def test_nothing_is_written_below_the_home_folder(tmp_path, retina):
    """ONNX Runtime's telemetry would leave a device's id and a queue of events there."""
    (tmp_path / "home").mkdir()
    quiet = ("ORT_", "XDG_", "CI")  # it holds back by itself on a build machine
    environment = {k: v for k, v in os.environ.items() if not k.startswith(quiet)}
    path = save(retina, tmp_path / "a.png")
    vesseltrace(
        "analyze", path, "--out", tmp_path / "out", env=environment | {"HOME": tmp_path / "home"}
    )
    assert not list((tmp_path / "home").rglob("*"))
    importers = [
        p.name for p in (ROOT / "src").rglob("*.py") if "import onnxruntime" in p.read_text()
    ]
    assert importers == ["runtime.py"]


def test_an_edit_makes_stale_only_the_stages_that_run_it(tmp_path):
    shutil.copytree(ROOT / "src", tmp_path / "src", ignore=shutil.ignore_patterns("__pycache__"))

    def hashes():
        environment = os.environ | {"PYTHONPATH": tmp_path / "src"}
        return json.loads(subprocess.check_output([sys.executable, "-c", HASHES], env=environment))

    before = hashes()
    for path in tmp_path.glob("src/**/*.py"):
        path.write_text(f"# a comment\n{path.read_text()}\n\n# another\n")
    assert hashes() == before
    with (tmp_path / "src/vesseltrace/measures/retina.py").open("a") as file:
        file.write("measure = staticmethod(measure)\n")
    assert [stage for stage, code in hashes().items() if code != before[stage]] == ["measure"]
