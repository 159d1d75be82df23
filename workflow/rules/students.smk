# Two small networks learn to imitate those of the target `general`, and take their place.

LAST_ROUND = len(COARSE.rounds)


def imitation(function, student):
    return new_training(function, student) | {"labelled_share": COARSE.labelled_share}


def unlabelled(w):
    return coarse_split().training[w.name]


rule unlabelled_examples:
    output:
        out=directory("general/cache/examples/unlabelled/{name}"),
    log:
        logs("examples/unlabelled_{name}", "general"),
    wildcard_constraints:
        name=r"\w+",
    resources:
        **needs(mb=(700, 0), seconds=(10, 0.5), size=lambda w: len(unlabelled(w))),
    params:
        **step(
            "network.unlabelled_examples",
            lambda w: {"samples": only_labels(unlabelled(w)), "diameters": GENERAL.diameters},
        ),
    shell:
        STEP


rule imitate_fine:
    input:
        teacher=model_after(-1),
        examples=rules.general_examples.output.out,
        unlabelled=expand(
            rules.unlabelled_examples.output.out, name=[dataset.name for dataset in RUN.more_data]
        ),
    output:
        out="general/cache/students/weights.onnx",
    log:
        logs("students/fine", "general"),
    threads: TRAINING_THREADS
    resources:
        **training_needs(STUDENTS.fine.recipe),
    params:
        **step("network.imitate_fine", lambda w: imitation("imitate_fine", STUDENTS.fine)),
    shell:
        STEP


use rule calibrate_general as calibrate_student with:
    input:
        weights=rules.imitate_fine.output.out,
    output:
        out="general/cache/students/fine.onnx",
        csv="general/tables/student_operating_point.csv",
        md="general/tables/student_operating_point.md",
    log:
        logs("students/calibrate", "general"),


rule imitate_coarse:
    input:
        teacher=model_after(LAST_ROUND),
        fine=rules.calibrate_student.output.out,
        examples=rules.general_coarse_examples.output.out,
        taught=lambda w: taught_in(LAST_ROUND),
    output:
        out="general/cache/students/both.onnx",
    log:
        logs("students/coarse", "general"),
    threads: TRAINING_THREADS
    resources:
        **training_needs(STUDENTS.coarse.recipe),
    params:
        **step("network.imitate_coarse", lambda w: imitation("imitate_coarse", STUDENTS.coarse)),
    shell:
        STEP
