"""Opening a data set from a folder, an archive or a sample sheet."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from vesseltrace.data.layouts import image_name, recognise, with_artery_vein
from vesseltrace.data.samples import Dataset, Part, Sample
from vesseltrace.data.sheets import read_sheet
from vesseltrace.errors import InputError
from vesseltrace.files import atomic, digest

SHEET_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx")
ARCHIVES = {".zip": "zip", ".tar": "tar"}
OPTIONAL_FILES = ("label", "fov", "second_label", "artery_vein")
PARTS: dict[str, Part] = {
    "train": "training",
    "training": "training",
    "test": "test",
    "testing": "test",
}
RESERVED_NAMES = ("demo", "drive", "general", "unpacked")


def open_dataset(path: Path, artery_vein: Sequence[Path], scratch: Path) -> Dataset:
    """Open a labelled data set, and check that no file is missing.

    Parameters
    ----------
    path : Path
        A public set's folder or archive, or a sample sheet.
    artery_vein : sequence of Path
        Folders or archives of artery/vein labels, named after their photographs.
    scratch : Path
        Archives are unpacked below it.
    """
    if path.suffix.lower() in SHEET_ENDINGS:
        dataset = read_sample_sheet(path)
    else:
        dataset = recognise(_as_folder(path, scratch), shown_as=path)
    dataset = with_artery_vein(dataset, [_as_folder(root, scratch) for root in artery_vein])
    _check_complete(dataset, path)
    return dataset


def demo_dataset(folder: Path, training: int, test: int) -> Dataset:
    """Where the synthetic set's files are, or will be."""
    parts: list[Part] = ["training"] * training
    parts += ["test"] * test
    samples = []
    for number, part in enumerate(parts, start=1):
        name = f"{number:02}_{part}"
        files = {kind: folder / f"{name}_{kind}.png" for kind in (*OPTIONAL_FILES, "trees")}
        samples.append(Sample(name, folder / f"{name}.png", part, name, lesions=(), **files))
    return Dataset("demo", tuple(samples), "drawn separately", synthetic=True)


def read_sample_sheet(path: Path) -> Dataset:
    """The data set is named after the sheet."""
    samples: dict[str, Sample] = {}
    part_of_subject: dict[str, Part] = {}
    columns = ("image", "split", "subject", *OPTIONAL_FILES)
    rows = read_sheet(path, columns, required=("image", "label", "split"))
    has_subjects = any("subject" in row.cells for row in rows)
    for row in rows:
        image = row.path("image")
        assert image is not None
        name, part = image_name(image), PARTS.get(row.cells.get("split", "").lower())
        if part is None:
            raise row.error(f"split is {row.cells.get('split', '')!r}, not train or test")
        if name.casefold() in samples:
            raise row.error(f"a second image named {name}; results are filed by name")
        if has_subjects and "subject" not in row.cells:
            raise row.error("the subject is empty, so the split can't be checked")
        subject = row.cells.get("subject", name).casefold()
        if re.fullmatch(r"\d{1,15}(\.\d*)?(e\+\d\d)?", subject):
            subject = f"{float(subject):.15g}"  # a spreadsheet may write 7 as 07 or 7.0
        if part_of_subject.setdefault(subject, part) != part:
            raise row.error(f"subject {subject!r} is in both the training and the test split")
        files = {column: row.path(column) for column in OPTIONAL_FILES}
        samples[name.casefold()] = Sample(name, image, part, subject, lesions=(), **files)
    name = re.sub(r"[^a-z0-9]+", "_", path.stem.lower()).strip("_") or "own"
    name += "_sheet" * (name in RESERVED_NAMES)
    return Dataset(name, tuple(samples[key] for key in sorted(samples)), "as the sample sheet says")


def _as_folder(path: Path, scratch: Path) -> Path:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.is_dir():
        return path
    if path.suffix.lower() not in ARCHIVES:
        raise InputError(f"{path}: neither a folder, a .zip or .tar, nor a .csv or .xlsx sheet")
    folder = scratch / digest([path])
    if not folder.exists():
        with atomic(folder) as partial:
            try:
                _unpack(path, partial)
                # DRIVE's download is a zip of training.zip and test.zip.
                for inner in sorted(partial.rglob("[!.]*.zip")):
                    _unpack(inner, inner.with_suffix(""))
            except Exception as error:  # each archive library has its own errors
                raise InputError(f"{path}: can't be unpacked: {error}") from None
    return folder


def _unpack(archive: Path, folder: Path) -> None:
    kind = ARCHIVES[archive.suffix.lower()]
    if kind == "tar":
        shutil.unpack_archive(archive, folder, kind, filter="data")
    else:
        shutil.unpack_archive(archive, folder, kind)


def _check_complete(dataset: Dataset, path: Path) -> None:
    """Within a part, each kind of file is there for every image or for none."""
    training, test = dataset.part("training"), dataset.part("test")
    if len({sample.subject for sample in training}) < 2 or not test:
        raise InputError(f"{path}: needs two training subjects and a test image at the least")
    for samples in (training, test):
        for kind, words in (
            ("label", "vessel label"),
            ("second_label", "second observer's label"),
            ("fov", "FOV mask"),
        ):
            having = [sample for sample in samples if getattr(sample, kind)]
            lacking = [sample for sample in samples if not getattr(sample, kind)]
            optional = kind == "fov" and path.suffix.lower() in SHEET_ENDINGS
            if lacking and having and not optional:
                expected = _name_by_analogy(getattr(having[0], kind), having[0], lacking[0])
                raise InputError(f"{lacking[0].image}: its {words} ({expected}) is missing")
    if not training[0].label:
        raise InputError(f"{path}: the training images have no vessel labels")


def _name_by_analogy(file: Path, owner: Sample, other: Sample) -> str:
    """What `other`'s file would be called: by the sample's whole name, or else by its number."""
    if owner.name in file.name:
        return file.name.replace(owner.name, other.name)
    return file.name.replace(owner.name.split("_")[0], other.name.split("_")[0], 1)
