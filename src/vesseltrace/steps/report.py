"""One offline page for a run."""

import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from markdown_it import MarkdownIt
from markupsafe import Markup

from vesseltrace.data.samples import Sample
from vesseltrace.export.pages import render
from vesseltrace.files import checksum
from vesseltrace.reporting.job_records import job_records
from vesseltrace.reporting.tables import Table

PACKAGES = ("vesseltrace", "snakemake", "numpy", "scipy", "numba", "scikit-image", "cvxpy")
MAX_GALLERY = 200  # images, so that the page stays quick to open


def write(
    data: str,
    description: str,
    synthetic: bool,
    segmenter: str,
    traced: str,
    samples: list[Sample],
    config: dict[str, Any],
    logs: Path,
    tables: list[Path],
    figures: list[Path],
    gallery: Path,
    out: Path,
) -> None:
    texts = {path.stem: path.read_text(encoding="utf-8") for path in tables}
    for name, table in _provenance(samples, logs, data).items():
        texts[name] = table.markdown()
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    folders = sorted(filter(Path.is_dir, gallery.iterdir()))[:MAX_GALLERY]
    render(
        Path(__file__).parents[1] / "reporting" / "report.html",
        out,
        data=data,
        description=description,
        synthetic=synthetic,
        segmenter=segmenter,
        traced=traced,
        tables={name: Markup(markdown.render(text)) for name, text in texts.items()},
        figures={path.stem: path for path in figures},
        gallery={folder.name: sorted(folder.iterdir()) for folder in folders},
        config=yaml.safe_dump(config, sort_keys=False, default_flow_style=None),
    )


def _provenance(samples: list[Sample], logs: Path, data: str) -> dict[str, Table]:
    records = pd.DataFrame(job_records(logs))
    times = records.groupby("step", as_index=False).agg(
        jobs=("seconds", "size"),
        total_seconds=("seconds", "sum"),
        longest_seconds=("seconds", "max"),
        peak_mb=("peak_mb", "max"),
    )
    versions = {"python": platform.python_version()} | {name: version(name) for name in PACKAGES}
    files = [file for sample in samples for file in vars(sample).values() if isinstance(file, Path)]
    checksums = [{"file": f"{f.parent.name}/{f.name}", "sha256": checksum(f)} for f in files]
    return {
        "run_times": Table(
            "Run times",
            "Of the latest run of every job in this folder.",
            times.sort_values("total_seconds", ascending=False),
            data,
        ),
        "versions": Table(
            "Versions", "", pd.DataFrame(versions.items(), columns=["package", "version"]), data
        ),
        "checksums": Table("Input checksums", "", pd.DataFrame(checksums), data),
    }
