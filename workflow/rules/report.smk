def figures(*names):
    path = "{{dataset}}/{{scope}}figures/{}.{}"
    return {f"{n}_{end}": path.format(n, end) for n in names for end in ("png", "pdf")}


def outputs_ending(ending, *makers):
    return [str(path) for rule in makers for path in rule.output if path.endswith(ending)]


def last_rounds(w):
    return [last_round(w.dataset, search)[0] for search in searches(w)]


def first_of(w, *preferred):
    return next(method for method in (*preferred, *methods(w)) if method in methods(w))


def shown_segmenter(w):
    return first_of(w, "dense_crf")


def shown_masks(w):
    return first_of(w, "network", "high_recall")


def shown_segmentations(w):
    return f"{w.dataset}/cache/segmentations/{shown_segmenter(w)}.npz"


def shown_folders(w):
    return f"{w.dataset}/predictions/{shown_masks(w)}"


def shown_errors(w):
    scored = RUN.has(w.dataset, "artery_vein")
    return f"{w.dataset}/figures/tracing_errors/{shown_masks(w)}" if scored else []


def selected_features(w):
    is_free = not (CONFIG.selection.unary or CONFIG.selection.pairwise)
    return last_round(w.dataset, "dense_crf")[0] if is_free and "dense_crf" in methods(w) else []


def named_methods(w):
    observers = {"second_observer": "second_label", "reference": "artery_vein"}
    people = [name for name, label in observers.items() if RUN.has(w.dataset, label)]
    return list(dict.fromkeys([*methods(w), *searches(w), *people]))


def report_settings(w):
    dataset = RUN.datasets[w.dataset]
    counts = [len(dataset.part(part)) for part in ("training", "test")]
    return {
        "data": RUN.title(w.dataset),
        "description": f"{counts[0]} training and {counts[1]} test images: {dataset.split}.",
        "synthetic": dataset.synthetic,
        "segmenter": shown_segmenter(w),
        "traced": shown_masks(w),
        "methods": named_methods(w),
        "departures": ByContent(RUN.home / "docs" / "departures.md"),
        "samples": ByContent(dataset.samples),
        "config": CONFIG.model_dump(
            mode="json", exclude={"data", "av", "out", "general", "analyze"}
        ),
        "logs": f"{w.dataset}/logs",
    }


rule report:
    input:
        expand("{dataset}/report.html", dataset=DATASETS),


rule selection_tables:
    input:
        searches=last_rounds,
        scores=pixel_scores,
    output:
        **tables("selection_history", "selection_rounds", "chosen_models"),
    log:
        logs("{scope}selection_tables"),
    resources:
        **SMALL,
    params:
        **step(
            "tables.selection",
            lambda w: {
                "data": RUN.title(w.dataset),
                "is_drive": w.dataset == "drive",
                "min_gain": CONFIG.selection.min_gain,
            },
        ),
    shell:
        STEP


rule claims_table:
    input:
        scores=pixel_scores,
        matched=matched_scores,
        traced=tracing_scores,
        selected=selected_features,
    output:
        **tables("claims"),
    log:
        logs("{scope}claims"),
    resources:
        **SMALL,
    params:
        **step("tables.verdicts", about_data),
    shell:
        STEP


rule score_figures:
    input:
        results=pixel_scores,
    output:
        **figures("scatter", "roc"),
    log:
        logs("{scope}score_figures"),
    resources:
        **SMALL,
    params:
        **step("figures.scores", about_data),
    shell:
        STEP


rule training_figures:
    input:
        searches=last_rounds,
        models=lambda w: [f"{w.dataset}/models/{search}.json" for search in searches(w)],
    output:
        **figures("selection", "convergence"),
    log:
        logs("{scope}training_figures"),
    resources:
        **needs(mb=(650, 0), seconds=(10, 0), size=lambda w: 0),
    params:
        **step("figures.training", lambda w: {"data": RUN.title(w.dataset)}),
    shell:
        STEP


rule picture_figures:
    input:
        photographs,
        segmentations=shown_segmentations,
        folders=shown_folders,
        errors=shown_errors,
    output:
        **figures("examples", "tracing"),
        gallery=directory("{dataset}/{scope}figures/gallery"),
    log:
        logs("{scope}picture_figures"),
    resources:
        **PER_TEST_IMAGE,
    params:
        **step(
            "figures.pictures",
            lambda w: {
                "data": RUN.title(w.dataset),
                "samples": RUN.samples(w.dataset, "test", "label", "second_label"),
                "segmenter": shown_segmenter(w),
            },
        ),
    shell:
        STEP


rule write_report:
    input:
        tables=outputs_ending(
            (".md", ".csv"),
            rules.claims_table,
            rules.segmentation_tables,
            rules.selection_tables,
            rules.tracing_tables,
        ),
        figures=outputs_ending(
            ".png", rules.score_figures, rules.training_figures, rules.picture_figures
        ),
        gallery=rules.picture_figures.output.gallery,
    output:
        out="{dataset}/{scope}report.html",
    log:
        logs("{scope}report"),
    resources:
        **SMALL,
    params:
        **step(
            "report.write",
            report_settings,
            reads=templates("reporting/report.html", "reporting/report.css"),
        ),
    shell:
        STEP
