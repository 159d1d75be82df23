# Model selection. `close_round` names a round's candidates, `try_candidate` fits each, and the next
# `close_round` takes the best. `learning/plans.py` says what each search does.
BUILDS_ON = {
    "dense_crf": "unary",
    "local_crf": "dense_crf",
    "plain_mean_field": "dense_crf",
}


def round_inputs(w):
    inputs = {} if w.search in TUNED else {"observer": f"{w.dataset}/selection/target.json"}
    if w.search in BUILDS_ON:
        inputs["parent"], _ = last_round(w.dataset, BUILDS_ON[w.search])
    if int(w.number):
        inputs["previous"], state = read_round(w.dataset, w.search, int(w.number) - 1)
        inputs["results"] = [
            f"{w.dataset}/selection/candidates/{slug}.json" for slug in state["pending"]
        ]
    return inputs


def search_settings(search):
    if search in ("unary", "dense_crf"):
        fixed = CONFIG.selection.unary if search == "unary" else CONFIG.selection.pairwise
        if fixed:
            return {"fixed": fixed}
        return {"families": CONFIG.families, "min_gain": CONFIG.selection.min_gain}
    if search == "dense_crf_tuned":
        own = {"unary": CONFIG.families, "own_window": CONFIG.preprocess.background_window}
        return CONFIG.tuning.model_dump(exclude={"c"}) | own
    return {"min_gain": CONFIG.network.crf_min_gain} if search == "network_crf" else {}


def candidate_settings(w):
    candidate = Candidate.from_slug(w.slug)
    settings = crf_settings(w.dataset, candidate.tuning, "network" in candidate.families)
    return {"slug": w.slug, "thinning": CONFIG.selection.thinning} | settings


def candidate_size(w):
    """In megapixels of one family. A kernel weighs as much as three, a tuned one as six."""
    candidate = Candidate.from_slug(w.slug)
    kernels = len(candidate.pairwise) * (6 if candidate.tuning or candidate.local else 3)
    zoom = candidate.scale.zoom if candidate.scale else 1
    return training_size(w) * zoom**2 * (len(candidate.unary) + kernels)


rule select:
    input:
        lambda w: [last_round(dataset, search)[0] for dataset in DATASETS for search in searches(w)],


rule observer_target:
    input:
        photographs,
    output:
        out="{dataset}/selection/target.json",
    log:
        logs("target"),
    resources:
        **SMALL,
    params:
        **step(
            "selection.observer_target",
            lambda w: {
                "samples": RUN.samples(w.dataset, "training", "label", "second_label"),
                "is_drive": w.dataset == "drive",
            },
        ),
    shell:
        STEP


rule try_candidate:
    input:
        unpack(lambda w: crf_inputs(w.dataset, Candidate.from_slug(w.slug))),
    output:
        out="{dataset}/selection/candidates/{slug}.json",
    log:
        logs("candidates/{slug}"),
    resources:
        **needs(mb=(300, 8), seconds=(5, 0.15), size=candidate_size),
    params:
        **step("crf.candidate", candidate_settings),
    shell:
        STEP


checkpoint close_round:
    input:
        unpack(round_inputs),
    output:
        out="{dataset}/selection/{search}/round_{number}.json",
    log:
        logs("rounds/{search}_{number}"),
    localrule: True
    params:
        **step(
            "selection.advance",
            lambda w: {"search": w.search, "settings": search_settings(w.search)},
        ),
    shell:
        STEP
