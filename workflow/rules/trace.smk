rule predictions:
    input:
        lambda w: [f"{d}/predictions/{m}" for d in DATASETS for m in traced_methods(w, d)],


rule trace:
    input:
        rules.predictions.input,
        expand("{dataset}/tables/tracing.csv", dataset=DATASETS),


rule trace_images:
    input:
        photographs,
        segmentations=segmentations,
    output:
        out=directory("{dataset}/predictions/{method}"),
    log:
        logs("trace/{method}"),
    resources:
        **PER_TEST_IMAGE,
    params:
        **step(
            "trace.write_folders",
            lambda w: {
                "samples": test_samples(w),
                "method": w.method,
            },
        ),
    shell:
        STEP


rule score_trees:
    input:
        photographs,
        segmentations=segmentations,
    output:
        out="{dataset}/cache/tracing/{method}.json",
        errors=directory("{dataset}/figures/tracing_errors/{method}"),
    log:
        logs("score_trees/{method}"),
    resources:
        **PER_TEST_IMAGE,
    params:
        **step(
            "trace.score",
            lambda w: {
                "samples": test_samples(w, "artery_vein", "trees"),
                "method": w.method,
            },
        ),
    shell:
        STEP


rule tracing_tables:
    input:
        scores=tracing_scores,
    output:
        **tables("tracing", "tracing_per_image", "de_table2"),
    log:
        logs("{scope}tracing_tables"),
    resources:
        **SMALL,
    params:
        **step("tables.tracing", about_data),
    shell:
        STEP
