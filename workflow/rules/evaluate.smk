# Each method's model from each data set, on each test set.
CROSSINGS = [
    (method, source, dataset)
    for method in CONFIG.methods
    for source in DATASETS
    for dataset in DATASETS
    if RUN.has(dataset, "label")
]


def crossing_scores(method, source, dataset):
    name = method if source == dataset else f"{source}/{method}"
    return f"{dataset}/cache/scores/{name}.json"


rule evaluate:
    input:
        expand("{dataset}/tables/segmentation.csv", dataset=DATASETS),


rule segment:
    input:
        photographs,
        model=lambda w: model_file(w.dataset, w.method),
    output:
        out="{dataset}/cache/segmentations/{method}.npz",
    log:
        logs("segment/{method}"),
    resources:
        **PER_TEST_IMAGE,
    params:
        **step("segment.predict", lambda w: {"samples": RUN.samples(w.dataset, "test")}),
    shell:
        STEP


rule score_pixels:
    input:
        photographs,
        segmentations=segmentations,
    output:
        out="{dataset}/cache/scores/{method}.json",
    log:
        logs("score/{method}"),
    resources:
        **PER_TEST_IMAGE,
    params:
        **step(
            "segment.score",
            lambda w: {"samples": test_samples(w, "label"), "method": w.method},
        ),
    shell:
        STEP


use rule segment as segment_across with:
    input:
        model=lambda w: model_file(w.source, w.method),
    output:
        out="{dataset}/cache/segmentations/{source}/{method}.npz",
    log:
        logs("segment/{source}/{method}"),


use rule score_pixels as score_across with:
    input:
        segmentations="{dataset}/cache/segmentations/{source}/{method}.npz",
    output:
        out="{dataset}/cache/scores/{source}/{method}.json",
    log:
        logs("score/{source}/{method}"),


rule match_specificity:
    input:
        photographs,
        model="{dataset}/models/{method}.json",
        match="{dataset}/cache/scores/dense_crf.json",
    output:
        out="{dataset}/cache/matched/{method}.json",
    log:
        logs("matched/{method}"),
    resources:
        **needs(
            mb=(500, 45),
            seconds=(10, 1.5),
            size=lambda w: len(RUN.datasets[w.dataset].part("test")),
        ),
    params:
        **step(
            "segment.at_specificity",
            lambda w: {
                "samples": RUN.samples(w.dataset, "test", "label"),
                "method": w.method,
            },
        ),
    shell:
        STEP


rule segmentation_tables:
    input:
        scores=pixel_scores,
        matched=matched_scores,
    output:
        **tables("segmentation", "per_image", "second_observer", "matched_specificity"),
        **tables("orlando_table1", "de_table1"),
    log:
        logs("{scope}segmentation_tables"),
    resources:
        **SMALL,
    params:
        **step("tables.segmentation", about_data),
    shell:
        STEP


rule cross_dataset_table:
    input:
        scores=[crossing_scores(*crossing) for crossing in CROSSINGS],
    output:
        **tables("cross_dataset", folder="tables"),
    log:
        logs("cross_dataset", "tables"),
    resources:
        **SMALL,
    params:
        **step("tables.cross_dataset", lambda w: {"pairs": [c[1:] for c in CROSSINGS]}),
    shell:
        STEP
