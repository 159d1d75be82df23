"""Analysing one photograph into its folder."""

from dataclasses import replace

from vesseltrace.analysis.single import Analysis, analyze
from vesseltrace.errors import InputError
from vesseltrace.eye.landmarks import Disc
from vesseltrace.files import checksum
from vesseltrace.study.plan import Task
from vesseltrace.study.records import Record, read_record, write_record


def run_task(task: Task) -> None:
    """A fault of the photograph goes into its record. A fault in writing stops the run."""
    earlier = read_record(task.folder)
    if earlier is None and task.folder.exists():
        raise InputError(f"{task.folder}: is in the way, and holds no result of vesseltrace")
    record = Record(
        str(task.input.path), model=task.model.name, files=earlier.files if earlier else {}
    )
    write_record(record, task.folder)
    for name in record.files:  # only what an earlier run wrote
        (task.folder / name.replace("/", "_")).unlink(missing_ok=True)
    try:
        if not task.input.path.is_file():
            raise InputError("no such file, or not one that can be read")
        content = checksum(task.input.path)
        record = replace(record, checksum=content, fingerprint=task.fingerprint(content), files={})
        analysis = _analyze(task)
    except Exception as error:  # one bad photograph must not end a study
        known = isinstance(error, InputError | OSError)
        reason = str(error) if known else f"unexpected {type(error).__name__}: {error}"
        reason = reason.removeprefix(f"{task.input.path}: ")
        write_record(replace(record, reason=reason, files={}), task.folder)
        return
    files = {name: (task.folder / name).stat().st_size for name in analysis.save(task.folder)}
    scale = (
        {"um_per_pixel": task.input.numbers["um_per_pixel"]}
        if "um_per_pixel" in task.input.numbers
        else {}
    )
    done = replace(
        record,
        status=analysis.status,
        reason="; ".join(analysis.warnings),
        model="own masks" if analysis.segmentation.given is not None else record.model,
        size=analysis.vessels.shape[::-1],
        measurements=scale | analysis.measurements.image,
        files=files,
    )
    write_record(done, task.folder)


def _analyze(task: Task) -> Analysis:
    numbers = task.input.numbers
    disc: Disc | tuple[float, float] | None = None
    if "disc_radius" in numbers:
        disc = Disc(x=numbers["disc_x"], y=numbers["disc_y"], radius=numbers["disc_radius"])
    elif "disc_x" in numbers:
        disc = (numbers["disc_x"], numbers["disc_y"])
    scale = numbers.get("um_per_pixel")
    return analyze(
        task.input.path, model=task.model, um_per_pixel=scale, disc=disc, **task.input.masks
    )
