"""The one-slack, margin-rescaled structured SVM (eq. 5), by cutting planes.

A cut is one labelling of every example, as the row (φ(y') - φ(y), loss) / N. Times (w, 1) it gives
the margin violation at the weights w. The risk is the largest violation of any labelling, so the
cuts that are known bound it from below.

Plain cutting planes ask inference at the QP's solution, which swings widely. Here it is asked near
the best weights so far, as in a proximal bundle method. And since a cut is valid for every C, one
learner serves them all. `benchmarks/learner.py` measures what each of the two saves.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.crf.fit import Fit, Stop
from vesseltrace.learning.quadratic_program import Solver, solve_qp

# How hard the next weights are held to the best ones, tried in turn. The first is about the risk's
# own curvature in the log-odds. They decide how many rounds a fit takes, and not where it ends.
PULLS = (0.1, 0.025, 0.006, 0.0015, 0.0)


class Example(Protocol):
    """One training image. It has N labels, and the model has W weights."""

    @property
    def truth(self) -> Array:
        """(N,) the true labels."""

    def joint_feature(self, labels: Array) -> Array:
        """(W,) φ of eq. 7."""

    def loss(self, labels: Array) -> float: ...

    def sensitivity(self) -> Array:
        """(W, W) S: a change d of the weights changes the log-odds by d' S d, in mean square."""

    def most_violating(self, weights: Array) -> Array:
        """(N,) the labelling with the highest score plus loss that inference finds."""

    def second_opinions(self, weights: Array) -> Iterable[Array]:
        """The same from other starts; nothing where inference is exact."""


@dataclass
class _Iterate:
    """Weights at which inference was asked."""

    weights: Array
    rows: list[Array]  # each example's part of the cut that it gave
    is_checked: bool = False  # by second opinions


class StructuredSvm:
    """Minimises |w|² / 2 + C ξ / N, with N the number of labels.

    Parameters
    ----------
    examples : Sequence[Example]
    nonnegative : int
        This many of the last weights must be at least 0.
    solver : Solver
    """

    def __init__(
        self, examples: Sequence[Example], nonnegative: int, solver: Solver = "clarabel"
    ) -> None:
        self.examples, self.nonnegative, self.solver = examples, nonnegative, solver
        self.label_count = sum(len(example.truth) for example in examples)
        self.true_features = [example.joint_feature(example.truth) for example in examples]
        self.sensitivity = np.mean([example.sensitivity() for example in examples], axis=0)
        size = len(self.sensitivity)
        self.cuts = np.zeros((1, size + 1))  # the truth itself, which says that ξ >= 0
        self.iterates: list[_Iterate] = []
        self._infer_at(np.zeros(size))

    def fit(self, c: float, tolerance: float, max_iterations: int) -> Fit:
        """The best weights for one C. The cuts are kept for the next call.

        Parameters
        ----------
        c : float
        tolerance : float
            The fit has converged when the objective is within this share of its lower bound, and
            stays there after inference from other starts.
        max_iterations : int
            Of inference on all examples.
        """
        objectives: list[float] = []
        bounds: list[float] = []
        stopped: Stop = "iteration limit"
        for _ in range(max_iterations):
            best = self._best(c)
            objective = self.objective(best.weights, c)
            bound = self.objective(self._minimum(c, best.weights, pull=0), c)
            objectives.append(objective)
            bounds.append(bound)
            if objective - bound > tolerance * objective:
                self._infer_at(self._next_weights(c, best.weights, (1 - tolerance / 2) * objective))
            elif not best.is_checked:
                # Approximate inference can miss a violation, and make the gap look closed.
                self._check(best)
            else:
                stopped = "converged"
                break
        weights = tuple(self._best(c).weights.tolist())
        return Fit(c, weights, stopped, tuple(objectives), tuple(bounds))

    def objective(self, weights: Array, c: float) -> float:
        """Eq. 5 as far as the cuts know it, which is in full at an iterate."""
        return float(weights @ weights / 2 + c * (self.cuts @ np.append(weights, 1)).max())

    def _best(self, c: float) -> _Iterate:
        """Judged anew each time, as a later cut may show an iterate to be worse than it seemed."""
        return min(self.iterates, key=lambda iterate: self.objective(iterate.weights, c))

    def _next_weights(self, c: float, best: Array, aim: float) -> Array:
        """Weights near `best`, but far enough for the cuts to promise an objective under `aim`."""
        for pull in PULLS:
            weights = self._minimum(c, best, pull)
            if self.objective(weights, c) <= aim:
                break
        return weights

    def _minimum(self, c: float, centre: Array, pull: float) -> Array:
        """Of the objective over C, plus pull / 2 times the mean squared change in log-odds."""
        tether = pull * self.sensitivity
        quadratic = np.eye(len(centre)) / c + tether
        return solve_qp(quadratic, -tether @ centre, self.cuts, self.nonnegative, self.solver)

    def _infer_at(self, weights: Array) -> None:
        rows = [
            self._row(number, example.most_violating(weights))
            for number, example in enumerate(self.examples)
        ]
        self.iterates.append(_Iterate(weights, rows))
        self.cuts = np.vstack([self.cuts, np.sum(rows, axis=0)])

    def _check(self, iterate: _Iterate) -> None:
        """Add the cut that takes, for each example, the worst labelling from any start."""
        worst = []
        for number, example in enumerate(self.examples):
            others = example.second_opinions(iterate.weights)
            rows = [iterate.rows[number], *(self._row(number, labels) for labels in others)]
            worst.append(max(rows, key=lambda row: row @ np.append(iterate.weights, 1)))
        iterate.is_checked = True
        self.cuts = np.vstack([self.cuts, np.sum(worst, axis=0)])

    def _row(self, number: int, labels: Array) -> Array:
        """One example's part of a cut."""
        example = self.examples[number]
        difference = example.joint_feature(labels) - self.true_features[number]
        return np.append(difference, example.loss(labels)) / self.label_count
