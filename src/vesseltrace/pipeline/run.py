"""One run of the workflow: its settings and data, checked before any job starts."""

import os
import shlex
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout
from PIL import Image

from vesseltrace.config import Config, validate_config
from vesseltrace.damage import ENDING, recorded_outputs, set_aside_damaged
from vesseltrace.data.datasets import demo_dataset, open_dataset
from vesseltrace.data.folders import read_folders
from vesseltrace.data.loading import check_sample
from vesseltrace.data.samples import Dataset, Part, Sample, hold_out
from vesseltrace.errors import InputError
from vesseltrace.files import PARTIAL_PREFIX, remove
from vesseltrace.pipeline.jobs import ByContent
from vesseltrace.pipeline.launch import given_options

LABELS = ("label", "second_label", "artery_vein", "trees")
DEMO_FOLDER = Path("demo/photographs")
DEMO_FOV = 0.94  # of the image's side


@contextmanager
def plain_errors() -> Iterator[None]:
    """End with the message alone, rather than Snakemake's traceback."""
    try:
        yield
    except InputError as error:
        sys.exit(f"error: {error}")


@dataclass(frozen=True, eq=False)
class Run:
    """What the rules know as RUN."""

    config: Config
    home: Path  # of the Snakefile
    started_in: Path
    datasets: dict[str, Dataset]
    general: list[Dataset]  # what the general model trains on
    more_data: list[Dataset]  # what its coarse network also trains on
    other_camera: Dataset | None

    @classmethod
    def open(cls, values: Mapping[str, Any], home: Path) -> "Run":
        # A cluster's job step reads the Snakefile again from inside the results folder.
        os.chdir(os.environ.setdefault("VESSELTRACE_STARTED_IN", str(Path.cwd())))
        os.environ.setdefault("VESSELTRACE_COMMAND", shlex.join(["snakemake", *sys.argv[1:]]))
        with plain_errors():
            config = validate_config({**values, **given_options()})
            if config.learner.engine == "pydensecrf" and not find_spec("pydensecrf"):
                raise InputError("learner.engine: pydensecrf needs the `pydensecrf` extra")

            def load(path: Path) -> Dataset:
                return open_dataset(path, config.av, config.out / "unpacked")

            named = [load(path) for path in config.data]
            if len({dataset.name for dataset in named}) < len(named):
                raise InputError("data: two of the data sets have the same name")
            general = [load(path) for path in config.general.data]
            if config.av and not any(s.artery_vein for d in named + general for s in d.samples):
                raise InputError(f"{config.av[0]}: no label there is named after a photograph")
            more = [dataset for path in config.general.more_data for dataset in read_folders(path)]
            if len({dataset.name for dataset in general + more}) < len(general + more):
                raise InputError("general: two of the data sets have the same name")
            other = load(config.general.validation) if config.general.validation else None
            named = named or [demo_dataset(DEMO_FOLDER, config.demo.training, config.demo.test)]
            return cls(config, home, Path.cwd(), {d.name: d for d in named}, general, more, other)

    @cached_property
    def _lock(self) -> BaseFileLock:
        return FileLock(self.config.out / ".lock", timeout=0, thread_local=False)

    def set_aside_damaged(self) -> None:
        """Before the jobs are planned, so that those that are needed run again."""
        for path in set_aside_damaged(recorded_outputs(self.config.out)):
            print(f"{path} is damaged, so it now ends in {ENDING} and is made again if needed.")

    def start(self, planned: set[str], needs_torch: bool) -> None:
        """Take the folder, check every file, and say what this run can't deliver.

        `planned` names the data sets that have work to do.
        """
        datasets = {name: dataset for name, dataset in self.datasets.items() if name in planned}
        with plain_errors():
            try:
                self._lock.acquire()
            except Timeout:
                raise InputError(f"{self.config.out}: another run is using this folder") from None
            if needs_torch and not find_spec("torch"):
                raise InputError("training a network needs the `train` extra (PyTorch)")
            for dataset in [*datasets.values(), *self.general, *self.more_data]:
                for sample in [] if dataset.synthetic else dataset.samples:
                    check_sample(sample)
        for leftover in list(self.config.out.rglob(f"{PARTIAL_PREFIX}*")):
            remove(leftover)
        for name, dataset in datasets.items():
            if dataset.synthetic:
                print("No data given: running the synthetic demo, which reproduces nothing.")
            elif not self.has(name, "label"):
                print(
                    f"{name} has no test labels: this run gives models, validation scores and "
                    "test masks, but no test scores."
                )
            elif not self.has(name, "artery_vein"):
                print(f"{name} has no artery/vein labels: trees are traced but not scored.")
        sys.stdout.flush()

    def has(self, dataset: str, kind: str, part: Part = "test") -> bool:
        return any(getattr(sample, kind) for sample in self.datasets[dataset].part(part))

    def samples(self, dataset: str, part: Part, *labels: str) -> ByContent:
        """Photographs and FOVs with only the named labels, so no job sees what it doesn't need."""
        return only_labels(self.datasets[dataset].part(part), *labels)

    def validation(self, dataset: str, with_network: bool = False) -> list[str]:
        """What builds on the network is validated only on images that the network hasn't seen."""
        share = (self.config.network if with_network else self.config).validation_share
        return hold_out(self.datasets[dataset].part("training"), share, self.config.seed)

    def preprocessing(self, dataset: str) -> dict[str, Any]:
        settings = self.config.preprocess.model_dump()
        if settings["relative"] is None:
            settings["relative"] = dataset not in ("drive", "demo")
        if self.datasets[dataset].synthetic:  # small, so that the demo is quick
            settings["diameter"] = DEMO_FOV * self.config.demo.size
        return settings

    def title(self, dataset: str) -> str:
        return "synthetic demo" if self.datasets[dataset].synthetic else dataset.upper()

    def working_megapixels(self, dataset: str) -> float:
        """Of all training images together."""
        count = len(self.datasets[dataset].part("training"))
        return float(count * self.preprocessing(dataset)["diameter"] ** 2 / 1e6)

    def megapixels(self, dataset: str, part: Part = "test") -> float:
        """Of a part's photographs together, going by the first."""
        samples = self.datasets[dataset].part(part)
        return len(samples) * _megapixels(samples[0].image)


def only_labels(samples: list[Sample], *labels: str) -> ByContent:
    """The samples without their other labels, on which a job then doesn't depend."""
    hidden: dict[str, Any] = dict.fromkeys(set(LABELS) - set(labels))
    return ByContent([replace(sample, **hidden) for sample in samples])


@cache
def _megapixels(path: Path) -> float:
    try:
        with Image.open(path) as header:
            return header.width * header.height / 1e6
    except OSError:  # compressed, DICOM, or not drawn yet; this only sizes a request
        return 1.0
