"""What `analyze` says of ordinary photographs that did not set the quality limits, and of copies
with synthetic faults. AVR's change is against the clean photograph, in the copies that keep one."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.repeats import eyes
from benchmarks.spoiling import BLEMISHES, FAULTS, Shot
from benchmarks.timing import Row, data
from vesseltrace import InputError, analyze
from vesseltrace.arrays import Photograph
from vesseltrace.data.images import read_photograph
from vesseltrace.data.landmark_folders import read_landmark_folder

AVR = "avr_zone_b_ratio"
SPOILT_SETS, SPOILT_EACH = ("DRIVE", "REPEATS", "IDRiD", "CHASE_DB1"), 2


def photographs(setting: bool) -> dict[str, list[Path]]:
    """By data set: those that set the limits, or else others."""

    def every(step: int, folder: str) -> list[Path]:
        samples = read_landmark_folder(data() / folder)
        return [sample.image for sample in samples[0 if setting else step // 2 :: step]]

    idrid = [s.image for s in read_landmark_folder(data() / "IDRiD/marked") if s.held_out]
    return {
        "DRIVE": every(1, "DRIVE/training" if setting else "DRIVE/test"),
        "REPEATS": [
            data() / "REPEATS/images" / first
            for first, _ in eyes("tuning" if setting else "reporting")
        ],
        "IDRiD": idrid[0 if setting else 2 :: 4],
        "CHASE_DB1": every(4, "CHASE_DB1"),
        "HRF": every(8, "HRF"),
        "FIVES": every(4, "FIVES"),
        "ARIA": every(4, "ARIA"),
    }


def shots(setting: bool) -> Iterator[tuple[Shot, float]]:
    """Photographs that are `ok`, with their AVR."""
    for name in SPOILT_SETS:
        wanted = SPOILT_EACH
        for path in photographs(setting)[name][::3]:
            found = analyze(path)
            if wanted and found.status == "ok" and (avr := found.measurements.image[AVR]):
                yield Shot(read_photograph(path), found.segmentation.fov, found.disc), float(avr)
                wanted -= 1
            if not wanted:
                break


def verdict(picture: Path | Photograph) -> tuple[tuple[str, ...], float | None]:
    """The reasons why it is not `ok`, and its AVR."""
    try:
        found = analyze(picture)
    except InputError as error:
        return (str(error),), None
    return found.warnings, found.measurements.image[AVR]


def _row(name: str, verdicts: list[tuple[tuple[str, ...], float | None]]) -> Row:
    causes = Counter(reasons[0].split(":")[0].split(" (")[0] for reasons, _ in verdicts if reasons)
    return {
        "pictures": name,
        "count": len(verdicts),
        "ok": sum(not reasons for reasons, _ in verdicts),
        "flagged, no AVR": sum(bool(reasons) and avr is None for reasons, avr in verdicts),
        "first reasons": "; ".join(f"{cause} ({count})" for cause, count in causes.most_common()),
    }


def rows() -> Iterator[Row]:
    for name, paths in photographs(setting=False).items():
        yield _row(name, [verdict(path) for path in paths])
    clean = list(shots(setting=False))
    for name, spoil in (FAULTS | BLEMISHES).items():
        verdicts = [verdict(spoil(shot)) for shot, _ in clean]
        pairs = zip(verdicts, clean, strict=True)
        changes = [abs(avr - true) for (_, avr), (_, true) in pairs if avr is not None]
        yield _row(name, verdicts) | {"median AVR change": median(changes) if changes else None}
