import json
import sys

from vesseltrace.learning.candidates import Candidate
from vesseltrace.code_hash import code_hash
from vesseltrace.pipeline.terminal import Progress, print_headline
from vesseltrace.pipeline.jobs import ByContent, needs, step, templates
from vesseltrace.pipeline.run import DEMO_FOLDER, only_labels

shell.executable("bash")

PYTHON = sys.executable
STEP = "{PYTHON:q} -m vesseltrace.steps {params.spec:q} {log[1]:q} <<< {params.call:q} > {log[0]:q} 2>&1"
CRF_METHODS = ["unary", "local_crf", "dense_crf", "dense_crf_tuned", "paper_features"]
NEEDS_TORCH = (
    "train_network",
    "train_network_coarse",
    "train_general",
    "train_coarse",
    "train_landmarks",
)
DATASETS = list(RUN.datasets)


wildcard_constraints:
    dataset="|".join(DATASETS),
    source="|".join(DATASETS),
    # The target `network` has its own tables and report, in a subfolder.
    scope="(network/)?",
    family=r"\w+",
    method=r"\w+",
    search=r"\w+",
    number=r"\d+",


onstart:
    planned = list(workflow.dag.needrun_jobs())
    RUN.start(
        {job.wildcards.get("dataset") for job in planned},
        needs_torch=any(job.name in NEEDS_TORCH for job in planned),
    )
    if not (workflow.output_settings.verbose or workflow.output_settings.printshellcmds):
        logger.addFilter(Progress())


onsuccess:
    for job in workflow.dag.jobs:
        if job.rule.name == "write_report":
            print_headline(Path(job.output.out))


def logs(name, folder="{dataset}"):
    """A job's output, and the record of its settings, code, time and memory."""
    return [f"{folder}/logs/{name}.log", f"{folder}/logs/{name}.json"]


def tables(*names, folder="{dataset}/{scope}tables"):
    return {f"{n}_{end}": f"{folder}/{n}.{end}" for n in names for end in ("csv", "md")}


def figures(*names):
    path = "{{dataset}}/{{scope}}figures/{}.{}"
    return {f"{n}_{end}": path.format(n, end) for n in names for end in ("png", "pdf")}


def photographs(wildcards):
    """Real files are tracked by content, in a rule's params. The demo's are made by a rule."""
    return str(DEMO_FOLDER) if RUN.datasets[wildcards.dataset].synthetic else []


def methods(wildcards):
    """The methods of a report, with those that come with them."""
    chosen = ["network"] if wildcards.get("scope") else list(CONFIG.methods)
    companions = {"dense_crf": ["paper_features"], "high_recall": ["soares", "bankhead"]}
    return [name for method in chosen for name in (method, *companions.get(method, []))]


def first_of(wildcards, *preferred):
    return next(m for m in (*preferred, *methods(wildcards)) if m in methods(wildcards))


def about_data(wildcards):
    return {
        "data": RUN.title(wildcards.dataset),
        "published": ByContent(RUN.home / "config" / "published.csv"),
        "is_drive": wildcards.dataset == "drive",
    }


def training_size(wildcards):
    return RUN.working_megapixels(wildcards.dataset)


def test_size(wildcards):
    return RUN.megapixels(wildcards.dataset)


SMALL = needs(mb=(350, 0), seconds=(5, 0), size=lambda wildcards: 0)
PER_TEST_IMAGE = needs(mb=(450, 3), seconds=(10, 1.5), size=test_size)
