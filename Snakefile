from vesseltrace.pipeline.memory import limit_local_memory
from vesseltrace.pipeline.run import Run


configfile: f"{workflow.basedir}/config/config.yaml"


RUN = Run.open(config, Path(workflow.basedir))
CONFIG = RUN.config
limit_local_memory(workflow)
if workflow.is_main_process and not workflow.output_settings.dryrun:
    RUN.set_aside_damaged()


# Snakemake's record of what made each file then lies with the files, wherever it is started.
workdir: CONFIG.out


include: "workflow/rules/common.smk"
include: "workflow/rules/preprocess.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/select.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/network.smk"
include: "workflow/rules/landmarks.smk"
include: "workflow/rules/general.smk"
include: "workflow/rules/tracer.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/trace.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/analyze.smk"


rule all:
    default_target: True
    input:
        rules.report.input,
        rules.predictions.input,
        rules.cross_dataset_table.output if len(RUN.datasets) > 1 else [],
        rules.analyze_example.output if "demo" in RUN.datasets else [],
