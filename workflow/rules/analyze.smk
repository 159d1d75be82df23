from functools import cache

from vesseltrace.study.inputs import find_inputs
from vesseltrace.study.plan import package_digest
from vesseltrace.files import digest
from vesseltrace.pipeline.run import plain_errors
from vesseltrace.segmentation.models import SHIPPED, model_path

STUDY = CONFIG.analyze


@cache
def study():
    """Its inputs and its model. Reading a biobank takes hours, so a file's size and times stand
    for it here; a shard then redoes only the photographs whose content has changed."""
    if not STUDY.photographs:
        sys.exit("error: the target `analyze` needs analyze.photographs in the configuration")
    with plain_errors():
        model = model_path(STUDY.model if STUDY.model in SHIPPED else RUN.started_in / STUDY.model)
        inputs = find_inputs(STUDY.photographs, CONFIG.out, STUDY.sheet)
    files = [path for item in inputs for path in (item.path, *item.masks.values())]
    stats = [
        (s.st_size, s.st_mtime_ns, s.st_ctime_ns)
        for s in map(Path.stat, filter(Path.exists, files))
    ]
    return len(inputs), model, digest([package_digest(), model, repr(inputs), repr(stats)])


def plan_settings(w):
    _, model, state = study()
    return STUDY.model_dump(exclude={"shards"}) | {
        "model": model,
        "results": CONFIG.out,
        "state": state,
    }


rule analyze:
    input:
        "analysis/summary.csv",


rule plan_analysis:
    output:
        out="shards/plan.json",
    log:
        logs("plan", "shards"),
    localrule: True
    params:
        **step("analyze.plan", plan_settings),
    shell:
        STEP


rule analyze_shard:
    input:
        plan="shards/plan.json",
    output:
        out="shards/{number}.txt",
    log:
        logs("{number}", "shards"),
    resources:
        **needs(mb=(1100, 0), seconds=(20, 1.5), size=lambda w: study()[0] / STUDY.shards),
    params:
        **step("analyze.shard", lambda w: {"number": w.number, "shards": STUDY.shards}),
    shell:
        STEP


rule merge_analysis:
    input:
        expand("shards/{number}.txt", number=range(STUDY.shards)),
        plan="shards/plan.json",
    output:
        csv="analysis/summary.csv",
        page="analysis/index.html",
    log:
        logs("merge", "shards"),
    resources:
        **needs(mb=(350, 0.003), seconds=(5, 0.002), size=lambda w: study()[0]),
    params:
        **step("analyze.merge", reads=templates("study/index.html")),
    shell:
        STEP


rule analyze_example:
    output:
        out=directory("example/analysis"),
    log:
        logs("analyze", "example"),
    resources:
        **needs(mb=(800, 0), seconds=(20, 0), size=lambda w: 0),
    params:
        **step(
            "analyze.example",
            lambda w: {"state": digest([model_path("general")])},
            reads=templates("study/index.html"),
        ),
    shell:
        STEP
