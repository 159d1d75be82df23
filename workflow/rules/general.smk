# The shipped model: the fine network, then the coarse one in rounds, then the blend of the two.
# Round 0 trains on people's artery/vein labels. Each later one adds those of the round before.

GENERAL, COARSE = CONFIG.general, CONFIG.general.coarse


def general_split(datasets):
    if not RUN.general:
        sys.exit("error: the target `general` needs general.data in the configuration")
    samples = {dataset.name: dataset.samples for dataset in datasets}
    split = Split.of(samples, GENERAL.validation_share, CONFIG.seed)
    if RUN.other_camera:
        split.validation[RUN.other_camera.name] = RUN.other_camera.part("training")
    return split


def fine_split():
    return general_split(RUN.general)


def coarse_split():
    return general_split(RUN.general + RUN.more_data)


def titles(datasets):
    return ", ".join(dataset.name.upper() for dataset in datasets)


def model_after(number):
    return "general/cache/fine.onnx" if number < 0 else f"general/cache/round_{number}.onnx"


def last_model(w):
    return model_after(len(COARSE.rounds) if fine_split().having("artery_vein") else -1)


def to_teach(w):
    """The photographs that this round labels, by data set."""
    if int(w.number) == 0:
        return {}
    return coarse_split().to_teach(COARSE.rounds[int(w.number) - 1].photographs, CONFIG.seed)


def round_changes(w):
    number = int(w.number)
    return COARSE.rounds[number - 1].model_dump(exclude={"photographs"}) if number else {}


def round_training(w):
    settings = coarse_training(COARSE, CONFIG.seed + int(w.number), **round_changes(w))
    return settings | {"labelled_share": COARSE.labelled_share}


rule general:
    input:
        "general/models/general.onnx",


rule general_examples:
    output:
        out=directory("general/cache/examples/fine"),
    log:
        logs("examples/fine", "general"),
    resources:
        **needs(mb=(700, 0), seconds=(90, 0), size=lambda w: 0),
    params:
        **step("network.fine_examples", lambda w: fine_examples(fine_split(), GENERAL.diameters)),
    shell:
        STEP


rule train_general:
    input:
        examples=rules.general_examples.output.out,
    output:
        out="general/cache/weights.onnx",
    log:
        logs("train", "general"),
    threads: 2
    resources:
        **training_needs(GENERAL.recipe),
    params:
        **step("network.train", lambda w: training("train", GENERAL.recipe)),
    shell:
        STEP


rule calibrate_general:
    input:
        weights=rules.train_general.output.out,
    output:
        out=model_after(-1),
        csv="general/tables/operating_point.csv",
        md="general/tables/operating_point.md",
    log:
        logs("calibrate", "general"),
    resources:
        **needs(mb=(1500, 0), seconds=(150, 0), size=lambda w: 0),
    params:
        **step(
            "network.calibrate",
            lambda w: calibration(
                fine_split(), GENERAL, GENERAL.working_diameters, titles(RUN.general)
            ),
        ),
    shell:
        STEP


rule general_coarse_examples:
    output:
        out=directory("general/cache/examples/coarse"),
    log:
        logs("examples/coarse", "general"),
    resources:
        **needs(mb=(700, 0), seconds=(60, 0), size=lambda w: 0),
    params:
        **step("network.coarse_examples", lambda w: coarse_examples(fine_split(), COARSE)),
    shell:
        STEP


rule taught_examples:
    input:
        teacher=lambda w: model_after(int(w.number) - 1),
    output:
        out=directory("general/cache/examples/round_{number}/{name}"),
    log:
        logs("examples/round_{number}_{name}", "general"),
    wildcard_constraints:
        name=r"\w+",
    resources:
        **needs(mb=(1000, 0), seconds=(10, 1), size=lambda w: len(to_teach(w)[w.name])),
    params:
        **step(
            "network.taught_examples",
            lambda w: {"samples": only_labels(to_teach(w)[w.name], "label")},
        ),
    shell:
        STEP


rule train_coarse:
    input:
        fine=model_after(-1),
        start=lambda w: model_after(int(w.number) - 1),
        examples=rules.general_coarse_examples.output.out,
        taught=lambda w: expand(rules.taught_examples.output.out, name=to_teach(w), **w),
    output:
        out="general/cache/round_{number}.onnx",
    log:
        logs("round_{number}", "general"),
    threads: 2
    resources:
        **training_needs(COARSE.recipe, lambda w: round_changes(w).get("steps")),
    params:
        **step("network.train_coarse", round_training),
    shell:
        STEP


rule blend_general:
    input:
        model=last_model,
    output:
        out="general/models/general.onnx",
        csv="general/tables/blend.csv",
        md="general/tables/blend.md",
    log:
        logs("blend", "general"),
    resources:
        **needs(mb=(1000, 0), seconds=(60, 0), size=lambda w: 0),
    params:
        **step(
            "network.blend",
            lambda w: validated_on(coarse_split(), "label", "artery_vein")
            | {"trained_on": titles(RUN.general + RUN.more_data)},
        ),
    shell:
        STEP
