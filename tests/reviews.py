"""A small study, and the real `vesseltrace review` running on it."""

import json
import shutil
import subprocess
import unicodedata
from contextlib import chdir, closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import quote, urlsplit

import skimage.data
from browser import PATIENCE, eventually
from runs import COMMAND, save
from studies import by_folder

from vesseltrace import analyze_files

HOSTILE = "=1+1 <img src=x onerror=alert(1)> #%"
DECOMPOSED = unicodedata.normalize("NFD", "Zoë née Müller")
AVR = "avr_zone_b_ratio"


def make_study(home, retina):
    """Returns the study. Its eyes are `a`, its mirror image, a refused picture and a broken one."""
    save(retina, home / "in/a.png")
    save(retina[:, ::-1], home / f"in/{DECOMPOSED}.png")
    save(skimage.data.astronaut(), home / "in/portrait.jpg")
    (home / f"in/{HOSTILE}.jpg").write_bytes(b"\xff\xd8 nothing more")
    sheet = "image,um_per_pixel,note\na.png,20,</script><img src=x onerror=alert(1)>\n"
    (home / "sheet.csv").write_text(sheet)
    with chdir(home):
        assert analyze_files("in", "study", sheet="sheet.csv", jobs=1) == {"ok": 2, "failed": 2}
    return home / "study"


def copy_of(study, home):
    shutil.copytree(study.parent, home, dirs_exist_ok=True)
    return home / study.name


def add_copies(study, count, change=lambda number, record: None):
    """Further eyes, with the record of `a` and none of its files."""
    for number in range(count):
        record, name = json.loads((study / "a/result.json").read_text()), f"copy{number:03}"
        record |= {"source": f"/absent/{name}.png", "shown": f"{name}.png", "relative": ""}
        change(number, record)
        (study / name).mkdir()
        (study / name / "result.json").write_text(json.dumps(record))


def history(study, folder="a"):
    path = study / "_corrections" / f"{folder}.json"
    return json.loads(path.read_text())["entries"] if path.exists() else []


def actions(study, folder="a"):
    return [entry["correction"]["action"] for entry in history(study, folder)]


def row_once(study, folder, review):
    """The summary's row, when it has this review and has been measured with it."""

    def caught_up():
        row = by_folder(study)[folder]
        return row["review"] == review and "not yet" not in row["reason"] and row

    return eventually(caught_up)


class Server:
    def __init__(self, study, process):
        self.study, self.process = study, process
        self.link = process.stdout.readline().split()[-1]
        self.port, self.path = urlsplit(self.link).port, urlsplit(self.link).path

    def ask(self, path, body=None, **headers):
        """The response, with its `body`. A path that starts with a slash lacks the key."""
        method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
        headers = {"Content-Type": "application/json"} | {
            name.replace("_", "-"): value for name, value in headers.items()
        }
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as connection:
            connection.request(method, path if path[:1] == "/" else self.path + path, text, headers)
            response = connection.getresponse()
            response.body = response.read()
        return response

    def eye(self, folder="a"):
        return json.loads(self.ask(f"eyes/{quote(folder)}").body)

    def correct(self, correction, folder="a", **headers):
        change = {"correction": correction, "pixels": self.eye(folder)["pixels"]}
        return self.ask(f"eyes/{quote(folder)}/corrections", change, **headers)

    def stop(self):
        self.process.terminate()
        assert self.process.wait(PATIENCE) == 0


@contextmanager
def reviewing(study, command=COMMAND, options=("--no-browser",), **popen):
    arguments = [*command, "review", str(study), *options]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, **popen) as process:
        try:
            yield Server(study, process)
        finally:
            process.kill()


def swap_of(trunk):
    kind = "vein" if trunk["kind"] == "artery" else "artery"
    return {"action": "set_kind", "x": trunk["x"], "y": trunk["y"], "kind": kind}
