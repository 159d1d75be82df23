import uuid
from functools import cache

from vesseltrace.files import digest
from vesseltrace.pipeline.run import plain_errors
from vesseltrace.segmentation.models import SHIPPED, model_path
from vesseltrace.study.finding import find_photographs
from vesseltrace.study.page import WEB
from vesseltrace.study.plan import plan_study
from vesseltrace.study.tables import missing_views

ANALYZE = CONFIG.analyze
STUDY = CONFIG.out / "analysis"
STUDY_TEMPLATES = [*templates("study/methods.md.jinja"), *sorted(WEB.iterdir())]


@cache
def photograph_count():
    return len(find_photographs(ANALYZE.photographs, masks=()))


@cache
def plan_settings():
    """The study itself says whether work is left. If so, a new `turn` makes Snakemake rerun."""
    if not ANALYZE.photographs:
        sys.exit("error: the target `analyze` needs analyze.photographs in the configuration")
    with plain_errors():
        model = model_path(
            ANALYZE.model if ANALYZE.model in SHIPPED else RUN.started_in / ANALYZE.model
        )
        tasks = plan_study(ANALYZE.photographs, STUDY, model, ANALYZE.sheet, ANALYZE.lean).tasks
    is_whole = not missing_views(STUDY)
    last_plan = CONFIG.out / logs("plan", "shards")[1]
    turn = uuid.uuid4().hex
    if is_whole and last_plan.exists() and all(task.is_done() for task in tasks):
        turn = json.loads(last_plan.read_text() or "{}").get("settings", {}).get("turn", turn)
    settings = {"model": model, "study": STUDY, "turn": turn}
    return ANALYZE.model_dump(exclude={"shards"}) | settings


rule analyze:
    input:
        "shards/merged.txt",


rule plan_analysis:
    output:
        out="shards/plan.jsonl",
    log:
        logs("plan", "shards"),
    localrule: True
    params:
        **step("analyze.plan", lambda w: plan_settings()),
    shell:
        STEP


rule analyze_shard:
    input:
        plan="shards/plan.jsonl",
    output:
        out="shards/{number}.txt",
    log:
        logs("{number}", "shards"),
    resources:
        **needs(mb=(1100, 0), seconds=(20, 1.5), size=lambda w: photograph_count() / ANALYZE.shards),
    params:
        **step("analyze.shard", lambda w: {"number": w.number, "shards": ANALYZE.shards}),
    shell:
        STEP


rule merge_analysis:
    input:
        expand("shards/{number}.txt", number=range(ANALYZE.shards)),
    output:
        out="shards/merged.txt",
    log:
        logs("merge", "shards"),
    resources:
        **needs(mb=(350, 0), seconds=(5, 0.002), size=lambda w: photograph_count()),
    params:
        **step("analyze.merge", lambda w: {"study": STUDY}, reads=STUDY_TEMPLATES),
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
            reads=STUDY_TEMPLATES,
        ),
    shell:
        STEP
