"""The `vesseltrace` command. Each subcommand imports what it needs, so `--help` is instant."""

import argparse
import io
import signal
import sys
from collections import Counter
from pathlib import Path
from typing import TypeAlias

from vesseltrace import __version__
from vesseltrace.errors import InputError
from vesseltrace.threads import limit_threads

BAD_INPUT = 2  # as argparse; 1 is for a run in which something failed
SIGNALLED = 128  # plus the signal's number, as a shell has it
LAST_PORT = 65535
Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def main() -> None:
    arguments, passed_on = sys.argv[1:], []
    if arguments[:1] == ["reproduce"] and "--" in arguments:
        split = arguments.index("--")
        arguments, passed_on = arguments[:split], arguments[split + 1 :]
    options = _parser().parse_args(arguments)
    options.passed_on = passed_on
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows a pipe can't take every name
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, _interrupt)
    try:
        sys.exit(options.run(options))
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt as interrupt:
        print("interrupted; the same command goes on from here", file=sys.stderr)
        sys.exit(SIGNALLED + (interrupt.args[0] if interrupt.args else signal.SIGINT))


def _interrupt(number: int, frame: object) -> None:
    """A scheduler's SIGTERM stops the workers and writes the tables, as Ctrl+C does."""
    raise KeyboardInterrupt(number)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="vesseltrace",
        description="Find, trace and measure the vessels in retinal photographs.",
    )
    parser.add_argument("--version", action="version", version=f"vesseltrace {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    _add_analyze(commands)
    _add_review(commands)
    _add_measure(commands)
    _add_export(commands)
    _add_drop(commands)
    _add_reproduce(commands)
    _add_inspect(commands)
    return parser


def _add_analyze(commands: Commands) -> None:
    analyze = commands.add_parser("analyze", help="measure your own photographs")
    analyze.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files or folders")
    analyze.add_argument(
        "--out", required=True, type=Path, metavar="STUDY", help="a new or earlier study"
    )
    analyze.add_argument(
        "--model",
        default="general",
        metavar="NAME_OR_FILE",
        help="general (default), dense_crf, or a file",
    )
    analyze.add_argument("--sheet", type=Path, metavar="FILE", help="a row for each image")
    analyze.add_argument(
        "--lean", action="store_true", help="keep only what review and measuring again need"
    )
    _add_jobs(analyze)
    analyze.set_defaults(run=_analyze)


def _add_review(commands: Commands) -> None:
    review = commands.add_parser("review", help="check and correct a study in the browser")
    review.add_argument("study", type=Path, metavar="STUDY")
    review.add_argument(
        "--port", type=_port, default=0, metavar="N", help="default: 0, which picks a free one"
    )
    review.add_argument("--no-browser", action="store_true", help="only print the link")
    review.set_defaults(run=_review)


def _add_measure(commands: Commands) -> None:
    measure = commands.add_parser("measure", help="measure a study again, without its photographs")
    measure.add_argument("study", type=Path, metavar="STUDY")
    _add_jobs(measure)
    measure.set_defaults(run=_measure)


def _add_export(commands: Commands) -> None:
    export = commands.add_parser("export", help="write eyes' files, or long tables, from a study")
    export.add_argument("study", type=Path, metavar="STUDY")
    export.add_argument("names", nargs="*", metavar="NAME", help="eyes (default: all)")
    export.add_argument("--out", required=True, type=Path, metavar="DIR", help="another folder")
    export.add_argument(
        "--table",
        action="append",
        default=[],
        metavar="TABLE",
        help="segments, regions, ..., for all these eyes, as CSV and Parquet; may repeat. "
        "Without it, each eye gets a folder with all of its files",
    )
    _add_jobs(export)
    export.set_defaults(run=_export)


def _add_drop(commands: Commands) -> None:
    drop = commands.add_parser("drop", help="take photographs out of a study")
    drop.add_argument("study", type=Path, metavar="STUDY")
    drop.add_argument("names", nargs="+", metavar="NAME", help="as under image or folder")
    drop.set_defaults(run=_drop)


def _add_reproduce(commands: Commands) -> None:
    reproduce = commands.add_parser(
        "reproduce",
        help="run the papers' workflow",
        epilog="Arguments after -- go to Snakemake: targets, --configfile, --profile slurm, ...",
    )
    for flag, meaning in (
        ("--data", "a data set's folder, archive or sample sheet (default: a synthetic demo)"),
        ("--av", "artery/vein labels, such as RITE"),
    ):
        reproduce.add_argument(flag, action="append", metavar="PATH", help=f"{meaning}; may repeat")
    reproduce.add_argument("--out", metavar="DIR", help="for the results (default: results)")
    reproduce.set_defaults(run=_reproduce)


def _add_inspect(commands: Commands) -> None:
    inspect = commands.add_parser("inspect", help="describe and draw a cached artifact")
    inspect.add_argument("file", type=Path, metavar="FILE")
    inspect.add_argument("--image", metavar="NAME", help="which image of an archive to draw")
    inspect.add_argument("--out", type=Path, metavar="PNG", help="default: a new temporary file")
    inspect.set_defaults(run=_inspect)


def _add_jobs(command: argparse.ArgumentParser) -> None:
    command.add_argument("--jobs", type=_positive, metavar="N", help="cores to use (default: all)")


def _positive(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > LAST_PORT:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to {LAST_PORT}")
    return int(text)


def _prepare(jobs: int | None) -> None:
    """For work on many eyes, before the libraries are imported."""
    from vesseltrace.tuning import tune_process

    tune_process()
    if jobs:
        limit_threads(1)


def _analyze(options: argparse.Namespace) -> int:
    _prepare(options.jobs)
    from vesseltrace.study.batch import analyze_files

    counts = analyze_files(
        options.paths,
        options.out,
        model=options.model,
        sheet=options.sheet,
        lean=options.lean,
        jobs=options.jobs,
        progress=True,
    )
    _print_outcome(counts, options.out)
    return 1 if counts["failed"] else 0


def _review(options: argparse.Namespace) -> int:
    from vesseltrace.tuning import share_one_heap

    share_one_heap()  # before a library starts a thread
    from vesseltrace.review.serving import serve

    serve(options.study, options.port, open_browser=not options.no_browser)
    return 0


def _measure(options: argparse.Namespace) -> int:
    _prepare(options.jobs)
    from vesseltrace.study.study import open_study

    _print_outcome(open_study(options.study).measure(options.jobs, progress=True), options.study)
    return 0


def _export(options: argparse.Namespace) -> int:
    _prepare(options.jobs)
    from vesseltrace.study.study import open_study

    study = open_study(options.study)
    count = study.export(options.out, *options.names, tables=options.table, jobs=options.jobs)
    print(f"Wrote {count} {'eye' if count == 1 else 'eyes'} to {options.out}")
    return 0 if count else 1


def _drop(options: argparse.Namespace) -> int:
    from vesseltrace.study.study import open_study

    open_study(options.study).drop(*options.names)
    return 0


def _print_outcome(counts: Counter[str], study: Path) -> None:
    statuses = dict.fromkeys(("ok", "warning", "failed", *counts))
    print(", ".join(f"{counts[status]} {status}" for status in statuses))
    print(f"Table, with any reasons: {study / 'summary.csv'}")
    print(f"Page: {study / 'index.html'}")


def _reproduce(options: argparse.Namespace) -> int:
    from vesseltrace.pipeline.launch import launch

    given = {key: value for key in ("data", "av", "out") if (value := getattr(options, key))}
    launch(given, options.passed_on)


def _inspect(options: argparse.Namespace) -> int:
    import tempfile

    from vesseltrace.inspection.describing import describe
    from vesseltrace.inspection.loading import load, provenance
    from vesseltrace.reporting.figures import save_figure

    text, figure = describe(load(options.file), options.file, options.image)
    print(text)
    made = provenance(options.file)
    print("Made by:" if made else "No record of the job that made it lies beside it.")
    for name, value in (made or {}).items():
        print(f"  {name}: {value}")
    if figure:
        out = options.out or Path(
            tempfile.mkdtemp(prefix="vesseltrace-"), f"{options.file.stem}.png"
        )
        save_figure(figure, out)
        print(f"Drawn: {out}")
    return 0
