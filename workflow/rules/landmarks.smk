from vesseltrace.data.landmark_folders import read_landmark_folder
from vesseltrace.pipeline.run import plain_errors


def landmark_training(w):
    section = CONFIG.landmarks
    if not section.data:
        sys.exit("error: the target `landmarks` needs landmarks.data in the configuration")
    with plain_errors():
        samples = [sample for folder in section.data for sample in read_landmark_folder(folder)]
    return {
        "samples": ByContent(samples),
        "recipe": section.model_dump(exclude={"data"}) | {"seed": CONFIG.seed},
        "code": code_hash(("vesseltrace.steps.landmarks", "train")),
    }


def landmark_views(w):
    return sum(CONFIG.landmarks.rounds) * CONFIG.landmarks.batch


rule landmarks:
    input:
        "landmarks/models/landmarks.onnx",


rule train_landmarks:
    output:
        out="landmarks/models/landmarks.onnx",
    log:
        logs("train", "landmarks"),
    resources:
        **needs(mb=(2000, 0), seconds=(120, 0.009), size=landmark_views),
    params:
        **step("landmarks.train", landmark_training),
    shell:
        STEP
