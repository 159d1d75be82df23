# What the rule files share. A helper that only one file needs stands at the top of that file.
#
# A rule calls a function of `vesseltrace.steps`: `step` makes the `params` that name it and its
# settings, and the shell command STEP runs it, with the rule's inputs and outputs as keywords.
# `needs` makes the `resources`. `w` is always a job's wildcards.
import json
import sys

from vesseltrace.code_hash import code_hash
from vesseltrace.learning.candidates import Candidate
from vesseltrace.pipeline.jobs import ByContent, needs, step, templates
from vesseltrace.pipeline.polling import stop_polling
from vesseltrace.pipeline.run import DEMO_FOLDER, only_labels
from vesseltrace.pipeline.terminal import Progress, print_headline

shell.executable("bash")

PYTHON = sys.executable
STEP = "{PYTHON:q} -m vesseltrace.steps {params.spec:q} {log[1]:q} <<< {params.call:q} > {log[0]:q} 2>&1"
DATASETS = list(RUN.datasets)
NEEDS_TORCH = (
    "train_network",
    "train_network_coarse",
    "train_general",
    "train_coarse",
    "train_landmarks",
)
# The methods that a search chooses. `network_crf` is the search of the method `network`.
SEARCHES = (
    "unary",
    "local_crf",
    "dense_crf",
    "dense_crf_tuned",
    "paper_features",
    "plain_mean_field",
    "network_crf",
)
TUNED = ("dense_crf_tuned", "network_crf")  # selected by F1; the others aim at the second observer
# Methods that are scored beside another, for comparison.
COMPANIONS = {
    "dense_crf": ["paper_features"] + ["plain_mean_field"] * (CONFIG.learner.inference != "plain"),
    "high_recall": ["soares", "bankhead"],
}
# The labels that stand in for a segmentation, under the name of a method.
OBSERVERS = {"reference": "label", "second_observer": "second_label"}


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
    stop_polling(workflow)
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


# Outputs


def logs(name, folder="{dataset}"):
    """A job's output, and the record of its settings, code, time and memory."""
    return [f"{folder}/logs/{name}.log", f"{folder}/logs/{name}.json"]


def tables(*names, folder="{dataset}/{scope}tables"):
    return {f"{n}_{end}": f"{folder}/{n}.{end}" for n in names for end in ("csv", "md")}


# The data, and the methods of a run


def photographs(w):
    """Real files are tracked by content, in a rule's params. The demo's are made by a rule."""
    return str(DEMO_FOLDER) if RUN.datasets[w.dataset].synthetic else []


def about_data(w):
    return {
        "data": RUN.title(w.dataset),
        "published": ByContent(RUN.home / "config" / "published.csv"),
        "is_drive": w.dataset == "drive",
    }


def chosen_methods(w):
    return ["network"] if w.get("scope") else list(CONFIG.methods)


def methods(w):
    """The methods of a report, with their companions."""
    return [name for method in chosen_methods(w) for name in (method, *COMPANIONS.get(method, []))]


def searches(w):
    names = ["network_crf" if method == "network" else method for method in methods(w)]
    return [name for name in names if name in SEARCHES]


# What selection chose. A search goes round by round, and each round's file names the candidates
# of the next. The chain is followed from round 0, so files left by an earlier run are never read.


def read_round(dataset, search, number):
    """The round's path and content. Snakemake first runs `close_round` of select.smk for it."""
    job = checkpoints.close_round.get(dataset=dataset, search=search, number=number)
    return job.output.out, json.loads(Path(job.output.out).read_text())


def last_round(dataset, search):
    """The path of the search's last round, and the candidate that it chose."""
    number = 0
    path, state = read_round(dataset, search, number)
    while state["pending"]:
        number += 1
        path, state = read_round(dataset, search, number)
    return path, Candidate.from_slug(state["choice"]["slug"])


def crf_inputs(dataset, candidate):
    """One at another scale reads none of the caches, but goes stale with the code behind them."""
    return {
        "preprocessed": f"{dataset}/cache/preprocessed.npz",
        "labels": f"{dataset}/cache/labels.npz",
        "features": [f"{dataset}/cache/features/{name}.npz" for name in candidate.families],
        "network": f"{dataset}/models/network.onnx" if "network" in candidate.families else [],
    }


def crf_settings(dataset, tuned, with_network):
    return {
        "samples": RUN.samples(dataset, "training", "label") if tuned else [],
        "preprocessing": RUN.preprocessing(dataset),
        "validation": RUN.validation(dataset, with_network or "network" in CONFIG.families),
        "learner": CONFIG.learner.model_dump() | ({"c": CONFIG.tuning.c} if tuned else {}),
    }


def model_file(dataset, method):
    """The method `network` is the network alone, unless its search chose a CRF on top."""
    if method != "network":
        return f"{dataset}/models/{method}.json"
    has_crf = last_round(dataset, "network_crf")[1].pairwise
    return f"{dataset}/models/{'network_crf.json' if has_crf else 'network.onnx'}"


# Results on the test images


def segmentations(w):
    """The labels themselves need no cache."""
    return [] if w.method in OBSERVERS else f"{w.dataset}/cache/segmentations/{w.method}.npz"


def test_samples(w, *labels):
    """With those labels, and with the one that stands in for the job's method, if any."""
    standing_in = [OBSERVERS[w.method]] if w.method in OBSERVERS else []
    return RUN.samples(w.dataset, "test", *labels, *standing_in)


def traced_methods(w, dataset):
    return chosen_methods(w) + ["reference"] * RUN.has(dataset, "label")


def pixel_scores(w):
    if not RUN.has(w.dataset, "label"):
        return []
    names = methods(w) + ["second_observer"] * RUN.has(w.dataset, "second_label")
    return [f"{w.dataset}/cache/scores/{name}.json" for name in names]


def matched_scores(w):
    if not RUN.has(w.dataset, "label") or "dense_crf" not in methods(w):
        return []
    compared = ("unary", "local_crf", "dense_crf", "plain_mean_field")
    return [f"{w.dataset}/cache/matched/{name}.json" for name in compared if name in methods(w)]


def tracing_scores(w):
    if not RUN.has(w.dataset, "artery_vein"):
        return []
    return [f"{w.dataset}/cache/tracing/{name}.json" for name in traced_methods(w, w.dataset)]


# Resources. Sizes are in megapixels.


def training_size(w):
    return RUN.working_megapixels(w.dataset)


def test_size(w):
    return RUN.megapixels(w.dataset)


SMALL = needs(mb=(350, 0), seconds=(5, 0), size=lambda w: 0)
PER_TEST_IMAGE = needs(mb=(450, 3), seconds=(10, 1.5), size=test_size)
