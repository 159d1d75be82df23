# The layered tracer's shipped weights, from the labelled photographs that `general` trains on.


def tracer_fit(w):
    labelled = [dataset for dataset in RUN.general if any(s.artery_vein for s in dataset.samples)]
    return {
        "samples": only_labels(fine_split().having("artery_vein"), "artery_vein"),
        "seed": CONFIG.seed,
        "trained_on": titles(labelled),
    }


rule tracer:
    output:
        out="general/models/tracer.json",
    log:
        logs("tracer", "general"),
    resources:
        **needs(mb=(1000, 0), seconds=(240, 0), size=lambda w: 0),
    params:
        **step("tracer.fit", tracer_fit),
    shell:
        STEP
