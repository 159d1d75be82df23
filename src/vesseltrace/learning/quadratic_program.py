"""The quadratic program (QP) inside the structured SVM."""

from typing import Literal

import numpy as np

from vesseltrace.arrays import Array

# Both end in Clarabel. cvxpy takes longer to load and to compile the problem than to solve it.
Solver = Literal["clarabel", "cvxpy"]
NEAR_ZERO = 1e-6  # an interior-point solver never quite reaches a bound


def solve_qp(
    quadratic: Array, linear: Array, cuts: Array, nonnegative: int, solver: Solver
) -> Array:
    """Minimise w' quadratic w / 2 + linear' w + ξ, subject to ξ >= cut' (w, 1) for every cut.

    Parameters
    ----------
    quadratic : (W, W) Array
        Positive definite.
    linear : (W,) Array
    cuts : (K, W + 1) Array
    nonnegative : int
        This many of the last weights must be at least 0.
    solver : Solver

    Returns
    -------
    weights : (W,) Array
    """
    solve = _with_clarabel if solver == "clarabel" else _with_cvxpy
    weights = solve(quadratic, linear, cuts, nonnegative)
    bounded = weights[len(weights) - nonnegative :]
    bounded[bounded < NEAR_ZERO] = 0
    return weights


def _with_clarabel(quadratic: Array, linear: Array, cuts: Array, nonnegative: int) -> Array:
    """Clarabel takes the unknowns as one vector (w, ξ), and constraints as A (w, ξ) <= b."""
    import clarabel
    from scipy.sparse import csc_matrix

    size = len(linear)
    under_slack = np.column_stack([cuts[:, :-1], -np.ones(len(cuts))])
    above_zero = -np.eye(size + 1)[size - nonnegative : size]
    limits = np.concatenate([-cuts[:, -1], np.zeros(nonnegative)])
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    solution = clarabel.DefaultSolver(
        csc_matrix(np.pad(np.triu(quadratic), (0, 1))),
        np.append(linear, 1),
        csc_matrix(np.vstack([under_slack, above_zero])),
        limits,
        [clarabel.NonnegativeConeT(len(limits))],
        settings,
    ).solve()
    if str(solution.status) not in ("Solved", "AlmostSolved"):
        raise ArithmeticError(f"the QP ended as {solution.status}")
    return np.array(solution.x[:size])


def _with_cvxpy(quadratic: Array, linear: Array, cuts: Array, nonnegative: int) -> Array:
    import cvxpy

    weights, slack = cvxpy.Variable(len(linear)), cvxpy.Variable()
    constraints = [cuts[:, :-1] @ weights + cuts[:, -1] <= slack]
    if nonnegative:
        constraints.append(weights[-nonnegative:] >= 0)
    objective = cvxpy.quad_form(weights, quadratic, assume_PSD=True) / 2 + linear @ weights + slack
    problem = cvxpy.Problem(cvxpy.Minimize(objective), constraints)
    problem.solve(solver="CLARABEL")
    if problem.status not in ("optimal", "optimal_inaccurate"):
        raise ArithmeticError(f"the QP ended as {problem.status}")
    return np.array(weights.value)
