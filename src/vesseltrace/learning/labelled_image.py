"""An image's features with its label, and the part of it that selection trains on."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from vesseltrace.arrays import Array, Mask
from vesseltrace.evaluation.pixels import overlap_scores
from vesseltrace.eye.frame import Frame
from vesseltrace.segmentation.crf import Structure, as_segmentation

LEAST_REACH = 5  # θp, in steps of a lattice, for a kernel to sum on it as it does on all pixels
BANDS = 3  # of rows that are kept: from all parts of the eye, yet each far taller than θp


@dataclass(frozen=True)
class Original:
    """An image's FOV and label at the photograph's size, and its working frame."""

    frame: Frame
    fov: Mask
    label: Mask


@dataclass(frozen=True)
class LabelledImage:
    """At the working size. Scores compare between working sizes only if taken on the `original`."""

    channels: Mapping[str, Array]  # (C, h, w) by family
    fov: Mask
    label: Mask
    original: Original | None = None

    def scores(self, log_odds: Array) -> dict[str, float]:
        """Of (N,) log-odds in the FOV."""
        if (original := self.original) is None:
            return overlap_scores(log_odds > 0, self.label[self.fov])
        found = as_segmentation(log_odds, self.fov, original.frame, original.fov).vessels
        return overlap_scores(found[original.fov], original.label[original.fov])

    def thinned(self, structure: Structure, step: int, phase: int) -> "LabelledImage":
        """Fewer pixels, which give nearly the same weights, since C and kernels are normalised.

        Parameters
        ----------
        structure : Structure
            With no kernel or a wide one, every `step`th row and column is kept. A narrow kernel
            needs each pixel's neighbours, so then every `step`th band of rows is.
        step : int
            1 keeps all.
        phase : int
            Which of the `step` rows or bands comes first. It should differ between images.
        """
        is_local = structure.engine == "graph_cut"
        is_wide = not is_local and structure.kernels.position_bandwidth >= LEAST_REACH * step
        if is_wide or not structure.pairwise:
            lattice = np.zeros_like(self.fov)
            lattice[phase % step :: step, phase % step :: step] = True
            return LabelledImage(self.channels, self.fov & lattice, self.label)
        band = np.arange(len(self.fov)) * (BANDS * step) // len(self.fov)
        rows = band % step == phase % step
        channels = {family: stack.compress(rows, axis=1) for family, stack in self.channels.items()}
        return LabelledImage(channels, self.fov[rows], self.label[rows])
