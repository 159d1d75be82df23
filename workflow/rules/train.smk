def chosen_inputs(w):
    path, candidate = last_round(w.dataset, w.method)
    return crf_inputs(w.dataset, candidate) | {"selection": path}


def chosen_settings(w):
    settings = crf_settings(w.dataset, w.method in TUNED, w.method == "network_crf")
    return settings | {"trained_on": RUN.title(w.dataset)}


rule train:
    input:
        lambda w: [model_file(dataset, m) for dataset in DATASETS for m in methods(w)],


rule train_crf:
    input:
        unpack(chosen_inputs),
    output:
        out="{dataset}/models/{method}.json",
    log:
        logs("train/{method}"),
    wildcard_constraints:
        method="|".join(SEARCHES),
    resources:
        **needs(mb=(450, 230), seconds=(5, 8), size=training_size),
    params:
        **step("crf.train", chosen_settings),
    shell:
        STEP


rule train_high_recall:
    input:
        photographs,
    output:
        high_recall="{dataset}/models/high_recall.json",
        soares="{dataset}/models/soares.json",
        bankhead="{dataset}/models/bankhead.json",
    log:
        logs("train/high_recall"),
    resources:
        **needs(mb=(400, 70), seconds=(10, 4), size=training_size),
    params:
        **step(
            "high_recall.train",
            lambda w: CONFIG.high_recall.model_dump()
            | {
                "training": RUN.samples(w.dataset, "training", "label"),
                "preprocessing": RUN.preprocessing(w.dataset),
                "seed": CONFIG.seed,
                "trained_on": RUN.title(w.dataset),
            },
        ),
    shell:
        STEP
