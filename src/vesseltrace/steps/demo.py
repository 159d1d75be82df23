"""Drawing the synthetic data set."""

from pathlib import Path

import numpy as np

from vesseltrace.data.datasets import demo_dataset
from vesseltrace.data.synthetic import draw_eye
from vesseltrace.export.pictures import artery_vein_picture, write_picture


def draw(size: int, training: int, test: int, out: Path) -> None:
    """A folder of `training` and `test` eyes with all their labels, each `size` pixels wide."""
    out.mkdir()
    (out / "README.txt").write_text("Synthetic images drawn by vesseltrace. None shows an eye.\n")
    for seed, sample in enumerate(demo_dataset(out, training, test).samples):
        eye = draw_eye(size, seed)
        for path, picture in (
            (sample.image, eye.photograph),
            (sample.fov, eye.fov),
            (sample.label, eye.artery_vein.any(axis=2)),
            (sample.second_label, eye.second_opinion),
            (sample.artery_vein, artery_vein_picture((eye.artery_vein @ [1, 2]).astype("uint8"))),
            (sample.trees, eye.trees),
        ):
            assert path is not None
            write_picture(np.asarray(picture), path)
