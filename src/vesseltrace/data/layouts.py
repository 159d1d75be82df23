"""The public data sets, as their makers distribute them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vesseltrace.data.samples import Dataset, Part, Sample
from vesseltrace.errors import InputError

IMAGE_ENDING = re.compile(r"\.(jpe?g|png|tiff?|p[pgn]m|gif|bmp|dcm)(\.gz)?$", re.IGNORECASE)


def image_name(path: Path) -> str:
    return IMAGE_ENDING.sub("", path.name)


@dataclass(frozen=True)
class Layout:
    """Patterns match the end of a lower-case path without its ending; group 1 is the key."""

    name: str
    patterns: dict[str, str]  # by the field of Sample that they fill
    is_test: Callable[[str, Path, Sequence[str]], bool]
    subject: Callable[[str], str]
    split: str


LAYOUTS = (
    Layout(
        "drive",
        {
            "image": r"images/(\d\d)_(?:training|test)",
            "label": r"/(\d\d)_manual1",
            "second_label": r"/(\d\d)_manual2",
            "fov": r"/(\d\d)_(?:training|test)_mask",
        },
        lambda key, path, keys: "test" in path.name.lower(),
        lambda key: key,
        "the makers' own training and test halves",
    ),
    Layout(
        "chase_db1",
        {
            "image": r"/image_(\d\d[lr])",
            "label": r"/image_(\d\d[lr])_1stho",
            "second_label": r"/image_(\d\d[lr])_2ndho",
        },
        lambda key, path, keys: int(key[:2]) > 10,
        lambda key: key[:2],
        "children 1 to 10 for training, 11 to 14 for testing",
    ),
    Layout(
        "hrf",
        {
            "image": r"images/(\d\d_(?:h|g|dr))",
            "label": r"manual1/(\d\d_(?:h|g|dr))",
            "fov": r"/(\d\d_(?:h|g|dr))_mask",
        },
        lambda key, path, keys: int(key[:2]) > 5,
        lambda key: key,
        "the first five of each diagnosis for training, the rest for testing",
    ),
    Layout(
        "stare",
        {"image": r"/(im\d{4})", "label": r"/(im\d{4})\.ah", "second_label": r"/(im\d{4})\.vk"},
        lambda key, path, keys: keys.index(key) >= len(keys) / 2,
        lambda key: key,
        "the first half by number for training, the second for testing",
    ),
)


def image_files(root: Path) -> list[Path]:
    return sorted(
        path
        for folder in (root, *(child for child in root.iterdir() if child.is_symlink()))
        for path in folder.rglob("*")
        if IMAGE_ENDING.search(path.name) and not path.name.startswith(".")
    )


def recognise(root: Path, shown_as: Path | None = None) -> Dataset:
    """The first of DRIVE, CHASE_DB1, HRF and STARE that lies in or below `root`."""
    files = image_files(root)
    for layout in LAYOUTS:
        found = {field: _match(pattern, files) for field, pattern in layout.patterns.items()}
        if sum(bool(paths) for paths in found.values()) >= 2:
            return Dataset(layout.name, _assemble(layout, found, root), layout.split)
    raise InputError(
        f"{shown_as or root}: holds no labelled DRIVE, CHASE_DB1, HRF or STARE. "
        "For another data set, give the path of a sample sheet"
    )


def with_artery_vein(dataset: Dataset, roots: Sequence[Path]) -> Dataset:
    """Attach the labels that are named after their photographs, as RITE's and HRF-AV's are."""
    labels = {
        image_name(path).lower().removesuffix("_avmanual"): path
        for root in roots
        for path in image_files(root)
        if path.parent.name.lower() not in ("images", "vessel")
    }
    samples = (
        replace(sample, artery_vein=labels.get(sample.name.lower(), sample.artery_vein))
        for sample in dataset.samples
    )
    return replace(dataset, samples=tuple(samples))


def _match(pattern: str, files: Sequence[Path]) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for path in files:
        if match := re.search(pattern + "$", f"{path.parent.name}/{image_name(path)}".lower()):
            found.setdefault(match[1], []).append(path)
    return found


def _assemble(
    layout: Layout, found: dict[str, dict[str, list[Path]]], root: Path
) -> tuple[Sample, ...]:
    for field, by_key in found.items():
        for key, paths in by_key.items():
            if key not in found["image"]:
                raise InputError(f"{paths[0]}: its photograph is missing")
            if field == "image":  # RITE, which often lies beside DRIVE, repeats the photographs
                paths[:] = [p for p in paths if not (p.parents[1] / "av").is_dir()] or paths
            if len(paths) > 1:
                raise InputError(f"{root}: holds both {paths[0]} and {paths[1]}; keep one")
    keys = sorted(found["image"])
    samples = []
    for key in keys:
        files = {field: by_key[key][0] for field, by_key in found.items() if key in by_key}
        part: Part = "test" if layout.is_test(key, files["image"], keys) else "training"
        name = image_name(files["image"])
        samples.append(
            Sample(name=name, part=part, subject=layout.subject(key), lesions=(), **files)
        )
    return tuple(samples)
