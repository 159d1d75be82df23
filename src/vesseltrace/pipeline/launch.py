"""The Snakemake command behind `vesseltrace reproduce`."""

import json
import os
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

from vesseltrace.caches import fallback_cache, is_writable
from vesseltrace.errors import InputError

# Snakemake reads `--config` values as YAML, which would cut `run #2` short. So the command's own
# options go through the environment, which a cluster's jobs inherit.
OPTIONS_VARIABLE = "VESSELTRACE_OPTIONS"
SLURM_PROFILE_NAMES = ("slurm", "profiles/slurm")


def launch(options: Mapping[str, str | list[str]], passed_on: list[str]) -> NoReturn:
    """Become Snakemake. `options` overrule the configuration's keys of the same names."""
    if sys.platform == "win32":
        raise InputError(
            "`reproduce` needs Linux or macOS. On Windows, install and run vesseltrace inside WSL "
            "(`wsl --install`). `analyze` and `review` don't need that"
        )
    os.environ[OPTIONS_VARIABLE] = json.dumps(options)
    os.environ["VESSELTRACE_COMMAND"] = shlex.join(["vesseltrace", *sys.argv[1:]])
    # Snakemake stops where it can't keep its own cache, as in a container without a home.
    usual_cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
    if sys.platform == "linux" and not is_writable(usual_cache) and (cache := fallback_cache()):
        os.environ["XDG_CACHE_HOME"] = str(cache)
    command = snakemake_command(passed_on)
    os.execv(command[0], command)


def given_options() -> dict[str, Any]:
    """In the workflow, what `launch` was given."""
    return json.loads(os.environ.get(OPTIONS_VARIABLE, "{}"))


def workflow_home() -> Path:
    """Inside the package when installed from a wheel, and at the root of a checkout."""
    package = Path(__file__).parents[1]
    return package / "_workflow" if (package / "_workflow").is_dir() else package.parents[1]


def snakemake_command(passed_on: list[str]) -> list[str]:
    """Our Snakefile, with the user's own words for Snakemake."""
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(workflow_home() / "Snakefile")]
    for word in passed_on:
        if word.startswith("--profile="):
            command += ["--profile", _profile(word.removeprefix("--profile="))]
        else:
            command.append(_profile(word) if command[-1] == "--profile" else word)
    return command


def _profile(name: str) -> str:
    """Our Slurm profile stands in only where Snakemake finds none of the user's or the site's."""
    if name not in SLURM_PROFILE_NAMES:
        return name
    from snakemake.cli import get_profile_dir

    return name if get_profile_dir(name) else str(workflow_home() / "profiles" / "slurm")
