"""Folders of photographs that hold whichever labels they have."""

import re
from pathlib import Path

from vesseltrace.data.layouts import image_files, image_name
from vesseltrace.data.samples import Dataset, Sample
from vesseltrace.errors import InputError

LESIONS = ("haemorrhages", "hard_exudates", "soft_exudates")


def read_folders(root: Path) -> list[Dataset]:
    """A data set for each folder `images` in or below `root`.

    Beside it may lie `labels`, for vessels, and a folder for each of LESIONS. A mask has its
    photograph's name.
    """
    if not root.is_dir():
        raise InputError(f"{root}: no such folder")
    files: dict[Path, dict[str, Path]] = {}
    for path in image_files(root):
        first = files.setdefault(path.parent, {}).setdefault(image_name(path), path)
        if first != path:
            raise InputError(f"{root}: holds both {first} and {path}; keep one")
    homes = [folder.parent for folder in files if folder.name == "images" and folder != root]
    if not homes:
        raise InputError(f"{root}: holds no folder `images` with photographs")
    return [_dataset(home, root, files) for home in homes]


def _dataset(home: Path, root: Path, files: dict[Path, dict[str, Path]]) -> Dataset:
    images = files[home / "images"]
    labels, *lesions = (files.get(home / kind, {}) for kind in ("labels", *LESIONS))
    for masks in (labels, *lesions):
        for name in sorted(masks.keys() - images.keys()):
            raise InputError(f"{masks[name]}: its photograph is missing")
    samples = tuple(
        Sample(
            name,
            image,
            "training",
            subject=name,
            label=labels.get(name),
            lesions=tuple(masks[name] for masks in lesions if name in masks),
        )
        for name, image in images.items()
    )
    name = re.sub(r"[^a-z0-9]+", "_", str(home.relative_to(root.parent)).lower()).strip("_")
    return Dataset(name or "own", samples, "all for training")
