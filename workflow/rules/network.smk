from vesseltrace.learning.network.split import Split


def own_split(w):
    samples = RUN.datasets[w.dataset].part("training")
    return Split.of({w.dataset: samples}, CONFIG.network.validation_share, CONFIG.seed)


def own_diameters(w):
    if RUN.datasets[w.dataset].synthetic:
        return [RUN.preprocessing(w.dataset)["diameter"]]
    return CONFIG.network.diameters


def fine_examples(split, diameters):
    samples = only_labels(split.having("label"), "label", "artery_vein")
    return {"samples": samples, "diameters": diameters}


def training(function, recipe, seed=CONFIG.seed, **changes):
    return {
        "recipe": recipe.model_dump() | changes | {"seed": seed},
        "code": code_hash(("vesseltrace.steps.network", function)),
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
        **training_needs(CONFIG.network.recipe),
    params:
        **step("network.train", lambda w: training("train", CONFIG.network.recipe)),
    shell:
        STEP


rule calibrate_network:
    input:
        photographs,
        weights=rules.train_network.output.out,
    output:
        out="{dataset}/models/network.onnx",
        csv="{dataset}/network/tables/operating_point.csv",
        md="{dataset}/network/tables/operating_point.md",
    log:
        logs("train/calibrate_network"),
    resources:
        **needs(mb=(1000, 0), seconds=(10, 2), size=training_size),
    params:
        **step(
            "network.calibrate",
            lambda w: calibration(
                own_split(w), CONFIG.network, own_diameters(w), RUN.title(w.dataset)
            ),
        ),
    shell:
        STEP
