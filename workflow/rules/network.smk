# A network for one data set: the fine network, then the coarse one, then the blend of the two.
from functools import cache

from vesseltrace.learning.network.split import Split
from vesseltrace.pipeline.run import plain_errors

NETWORK = CONFIG.network


@cache
def start_for(dataset):
    from vesseltrace.learning.network.start import starting_model  # slow, and seldom needed

    with plain_errors():
        return starting_model(NETWORK.start, dataset)


def own_start(w):
    return {"start": ByContent(start)} if (start := start_for(w.dataset)) else {}


def own_title(w):
    return RUN.title(w.dataset) + (
        f", from {start.stem}" if (start := start_for(w.dataset)) else ""
    )


def own_split(w):
    samples = RUN.datasets[w.dataset].part("training")
    return Split.of({w.dataset: samples}, NETWORK.validation_share, CONFIG.seed)


def own_diameters(w):
    if RUN.datasets[w.dataset].synthetic:
        return [RUN.preprocessing(w.dataset)["diameter"]]
    return NETWORK.diameters


def fine_examples(split, diameters):
    samples = only_labels(split.having("label"), "label", "artery_vein")
    return {"samples": samples, "diameters": diameters}


def coarse_examples(split, section):
    samples = only_labels(split.having("artery_vein"), "label", "artery_vein")
    return {"samples": samples, "calibres": section.labelled_calibres}


def training(function, recipe, seed=CONFIG.seed, **changes):
    return {
        "recipe": recipe.model_dump() | changes | {"seed": seed},
        "code": code_hash(("vesseltrace.steps.network", function)),
    }


def coarse_training(section, seed=CONFIG.seed, **changes):
    return training("train_coarse", section.recipe, seed, **changes) | {
        "view": {"calibre": section.calibre, "views": section.views},
        "fine_views": section.fine_views,
    }


def validated_on(split, *labels):
    return {
        "validation": only_labels(sum(split.validation.values(), []), *labels),
        "groups": [name for name, samples in split.validation.items() for _ in samples],
    }


def calibration(split, section, diameters, trained_on):
    return validated_on(split, "label") | {
        "diameters": diameters,
        "views": section.views,
        "classifies": bool(split.having("artery_vein")),
        "trained_on": trained_on,
    }


def training_needs(recipe, steps=lambda w: None):
    def megapixels(w):
        return (steps(w) or recipe.steps) * recipe.batch * recipe.patch**2 / 1e6

    return needs(mb=(2000, 0), seconds=(60, 1.5), size=megapixels)


rule network:
    input:
        expand("{dataset}/network/report.html", dataset=DATASETS),


rule network_examples:
    input:
        photographs,
    output:
        out=directory("{dataset}/cache/network/examples"),
    log:
        logs("train/network_examples"),
    resources:
        **needs(mb=(700, 0), seconds=(10, 3), size=training_size),
    params:
        **step("network.fine_examples", lambda w: fine_examples(own_split(w), own_diameters(w))),
    shell:
        STEP


rule train_network:
    input:
        examples=rules.network_examples.output.out,
    output:
        out="{dataset}/cache/network/weights.onnx",
    log:
        logs("train/network"),
    threads: 2
    resources:
        **training_needs(NETWORK.recipe),
    params:
        **step("network.train", lambda w: training("train", NETWORK.recipe) | own_start(w)),
    shell:
        STEP


rule calibrate_network:
    input:
        photographs,
        weights=rules.train_network.output.out,
    output:
        out="{dataset}/cache/network/fine.onnx",
        csv="{dataset}/network/tables/operating_point.csv",
        md="{dataset}/network/tables/operating_point.md",
    log:
        logs("train/calibrate_network"),
    resources:
        **needs(mb=(1000, 0), seconds=(10, 2), size=training_size),
    params:
        **step(
            "network.calibrate",
            lambda w: calibration(own_split(w), NETWORK, own_diameters(w), own_title(w)),
        ),
    shell:
        STEP


rule network_coarse_examples:
    input:
        photographs,
    output:
        out=directory("{dataset}/cache/network/coarse_examples"),
    log:
        logs("train/network_coarse_examples"),
    resources:
        **needs(mb=(700, 0), seconds=(10, 3), size=training_size),
    params:
        **step("network.coarse_examples", lambda w: coarse_examples(own_split(w), NETWORK.coarse)),
    shell:
        STEP


rule train_network_coarse:
    input:
        fine=rules.calibrate_network.output.out,
        start=lambda w: [] if own_start(w) else rules.calibrate_network.output.out,
        examples=rules.network_coarse_examples.output.out,
    output:
        out="{dataset}/cache/network/both.onnx",
    log:
        logs("train/network_coarse"),
    threads: 2
    resources:
        **training_needs(NETWORK.coarse.recipe),
    params:
        **step("network.train_coarse", lambda w: coarse_training(NETWORK.coarse) | own_start(w)),
    shell:
        STEP


rule blend_network:
    input:
        photographs,
        model=lambda w: (
            rules.train_network_coarse.output.out
            if own_split(w).having("artery_vein")
            else rules.calibrate_network.output.out
        ),
    output:
        out="{dataset}/models/network.onnx",
        csv="{dataset}/network/tables/blend.csv",
        md="{dataset}/network/tables/blend.md",
    log:
        logs("train/blend_network"),
    resources:
        **needs(mb=(1000, 0), seconds=(10, 2), size=training_size),
    params:
        **step(
            "network.blend",
            lambda w: validated_on(own_split(w), "label", "artery_vein")
            | {"trained_on": own_title(w)},
        ),
    shell:
        STEP
