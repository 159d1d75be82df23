"""One offline page for a run."""

import os
import platform
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from markdown_it import MarkdownIt
from markupsafe import Markup

from vesseltrace import __version__
from vesseltrace.data.samples import Sample
from vesseltrace.export.pages import render
from vesseltrace.export.spreadsheet import as_typed
from vesseltrace.files import checksum
from vesseltrace.reporting.gallery import PICTURES
from vesseltrace.reporting.job_records import job_records
from vesseltrace.reporting.names import METHODS, method_name
from vesseltrace.reporting.tables import Table

PACKAGES = ("vesseltrace", "snakemake", "numpy", "scipy", "numba", "scikit-image", "cvxpy")
MAX_GALLERY = 50  # images, so that the page stays quick to open
Rows = list[dict[str, str]]


def write(
    data: str,
    description: str,
    synthetic: bool,
    segmenter: str,
    traced: str,
    methods: list[str],
    departures: Path,
    samples: list[Sample],
    config: dict[str, Any],
    logs: Path,
    tables: list[Path],
    figures: list[Path],
    gallery: Path,
    out: Path,
) -> None:
    """`tables` holds each table as Markdown and as CSV."""
    texts = {path.stem: path.read_text(encoding="utf-8") for path in tables if path.suffix == ".md"}
    for name, table in _provenance(samples, logs, data).items():
        texts[name] = table.markdown()
    rows = {path.stem: _text_rows(path) for path in tables if path.suffix == ".csv"}
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("link")
    folders = sorted(filter(Path.is_dir, gallery.iterdir()))
    images = [_gallery_entry(f, rows, segmenter, traced) for f in folders[:MAX_GALLERY]]
    # The page of the manual, less its title, and with its headings one level down.
    prose = departures.read_text(encoding="utf-8").split("\n", 1)[1].replace("\n## ", "\n### ")
    render(
        Path(__file__).parents[1] / "reporting" / "report.html",
        out,
        data=data,
        description=description,
        synthetic=synthetic,
        date=datetime.now(UTC).strftime("%Y-%m-%d"),
        version=__version__,
        # Not a setting, or each other spelling of the command would write the report again.
        command=os.environ.get("VESSELTRACE_COMMAND", ""),
        claims=rows["claims"],
        methods={code: METHODS[code] for code in methods},
        segmenter=method_name(segmenter),
        traced=method_name(traced),
        tables={name: Markup(markdown.render(text)) for name, text in texts.items()},
        figures={path.stem: path for path in figures},
        pictures=PICTURES,
        shown=[name for name in PICTURES if any(name in image["pictures"] for image in images)],
        gallery=images,
        left_out=len(folders) - len(images),
        departures=Markup(markdown.render(prose)),
        config=yaml.safe_dump(config, sort_keys=False, default_flow_style=None),
    )


def _text_rows(path: Path) -> Rows:
    cells = pd.read_csv(path, dtype=str, keep_default_na=False).map(as_typed)
    return list(cells.to_dict("records"))


def _gallery_entry(
    folder: Path, tables: dict[str, Rows], segmenter: str, traced: str
) -> dict[str, Any]:
    scores = [
        f"{title} {float(row[column]):.3f}"
        for table, source, method, columns in (
            ("per_image", "method", segmenter, {"f1": "F1", "se": "Se", "sp": "Sp"}),
            ("tracing_per_image", "masks", traced, {"tree_accuracy": "tree accuracy"}),
        )
        for row in tables[table]
        if (row.get(source), row.get("image")) == (method, folder.name)
        for column, title in columns.items()
    ]
    paths = {name: folder / f"{name}.jpg" for name in PICTURES}
    pictures = {name: path for name, path in paths.items() if path.exists()}
    return {"name": folder.name, "scores": ", ".join(scores), "pictures": pictures}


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
