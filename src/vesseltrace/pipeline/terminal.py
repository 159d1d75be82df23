"""What a run shows in the terminal."""

import csv
import logging
from pathlib import Path

from rich.console import Console
from rich.table import Table

CHATTER = ("Select jobs", "checkpoint dependencies", "DAG of jobs", "-m vesseltrace.steps")
COLUMNS = {
    "segmentation": ("method", "se", "sp", "f1", "mcc", "auc", "not available"),
    "tracing": ("masks", "tracer", "segment_accuracy", "tree_accuracy", "not available"),
}


class Progress(logging.Filter):
    """Cuts Snakemake's messages to one line a finished job, and the end of a failed job's log."""

    def __init__(self) -> None:
        super().__init__()
        self.outputs: dict[int, str] = {}
        self.finished = ""

    def filter(self, record: logging.LogRecord) -> bool:
        fields, text = vars(record), str(record.msg)
        match str(fields.get("event")):
            case "job_info":
                self.outputs[fields["jobid"]] = next(iter(fields["output"]), fields["rule_name"])
            case "job_finished":
                self.finished = self.outputs.pop(fields["job_id"], "")
            case "progress":
                print(f"[{fields['done']}/{fields['total']}] {self.finished}", flush=True)
            case "job_error":
                for log in map(Path, list(fields["log"])[:1]):
                    lines = log.read_text(errors="replace").splitlines() if log.exists() else []
                    print(
                        f"Failed; the end of {log.resolve()}:", *lines[-12:], sep="\n  ", flush=True
                    )
            case event:
                return event != "job_started" and not any(part in text for part in CHATTER)
        return False


def print_headline(report: Path) -> None:
    """The main columns of a finished run's tables, and where its report is."""
    console = Console(markup=False, highlight=False)
    for name, wanted in COLUMNS.items():
        with (report.parent / "tables" / f"{name}.csv").open(encoding="utf-8-sig") as file:
            rows = [row for row in csv.DictReader(file) if ", no " not in row.get("tracer", "")]
        columns = [column for column in wanted if column in rows[0]]
        table = Table(*columns, title=f"{name.title()} ({rows[0]['data']})")
        for row in rows:
            table.add_row(*(_rounded(row[column]) for column in columns))
        console.print(table)
    print(f"Report: {report.resolve()}")


def _rounded(cell: str) -> str:
    return f"{float(cell):.4f}" if cell[:1].isdigit() else cell
