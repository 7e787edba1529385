"""How often an estimator succeeds, as the number of samples grows."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri
from tqdm import tqdm

from replication import checks
from replication.checks import Floats, Indices
from replication.joint.model import (
    DISTRIBUTIONS,
    Problem,
    check_sizes,
    check_variances,
    draw_problem,
)
from replication.joint.simulator import success_chances
from replication.seeds import Seed, generator

Estimator = Callable[[Floats, Floats, int], ArrayLike]


@dataclass(frozen=True)
class RecoveryCurve:
    """Success at each sample count in `ns`. `per_trial` has shape (trials, len(ns)).

    A trial's points share their samples, so they are correlated: resample whole rows.
    """

    ns: Indices
    per_trial: Floats

    @property
    def probability(self) -> Floats:
        """Estimated probability of exact recovery at each n."""
        return self.per_trial.mean(axis=0)

    @property
    def stderr(self) -> Floats:
        """Standard error of `probability`; infinite after a single trial."""
        trials = len(self.per_trial)
        if trials == 1:
            return np.full(len(self.ns), np.inf)
        return self.per_trial.std(axis=0, ddof=1) / math.sqrt(trials)

    @property
    def n50(self) -> float:
        """The n at which recovery succeeds half the time; NaN if `ns` does not bracket it."""
        return crossing(self.ns, self.probability)


def recovery_curve(
    d: int,
    k: int,
    m: int,
    ns: ArrayLike,
    *,
    trials: int,
    seed: Seed,
    prior: str = "gaussian",
    noise_var: float = 0.0,
    variances: ArrayLike | None = None,
    estimator: Estimator | None = None,
) -> RecoveryCurve:
    """Probability that an estimator is exactly right, for Gaussian matrices.

    Parameters
    ----------
    d, k, m : int
        Dimension, support size, and measurements of each sample.
    ns : list of int
        Numbers of samples, in any order.
    trials : int
    seed, prior, noise_var, variances
        As in `draw_problem`.
    estimator : function, optional
        `estimator(Phi, Y, k)` returns up to k indices, in any order. Each trial draws max(ns)
        samples and passes copies of the first n, so with the same other arguments every estimator
        sees the same data. By default `closed_form_support` is simulated instead, and a trial
        takes time of order k max(ns) + sum(ns), whatever d and m are.

    Returns
    -------
    RecoveryCurve
        With `.probability` and `.stderr`, one value for each n, and `.n50`.
    """
    d, k, m = check_sizes(d, k, m)
    counts = [checks.integer(n, "each of ns") for n in checks.real_array(ns, "ns", 1).tolist()]
    trials = checks.integer(trials, "trials")
    gaussian = checks.choice(prior, "prior", DISTRIBUTIONS) == "gaussian"
    noise_var = checks.number(noise_var, "noise_var", at_least=0)
    checks.require_memory(
        8 * (4 * max(counts) + 5 * k + 8 * trials * len(counts)),
        f"{trials} trials with k = {k} and ns up to {max(counts)}",
    )
    variances = check_variances(variances, k)
    rng = generator(seed)
    if estimator is not None:
        if not callable(estimator):
            raise ValueError(f"estimator must be a function of (Phi, Y, k), not {estimator!r:.60}")
        model: dict[str, Any] = {"prior": prior, "noise_var": noise_var, "variances": variances}
        outcomes = np.empty((trials, len(counts)))
        for row in tqdm(outcomes, unit="trial", leave=False):
            problem = draw_problem(d, k, m, max(counts), seed=rng, **model)
            row[:] = [_recovers(estimator, problem, n) for n in counts]
        return RecoveryCurve(np.array(counts), outcomes)

    unit = max(variances.max(), noise_var)  # success depends only on ratios of variances
    deviations, noise = np.sqrt(variances / unit), math.sqrt(noise_var / unit * m)
    chances = success_chances(rng, trials, counts, d, m, gaussian, deviations, noise)
    return RecoveryCurve(np.array(counts), chances)


def _recovers(estimator: Estimator, problem: Problem, n: int) -> bool:
    """Whether the estimate from the first n samples is the support."""
    k, d = len(problem.support), problem.Phi.shape[2]
    result = estimator(problem.Phi[:n].copy(), problem.Y[:n].copy(), k)
    found = checks.indices(result, "the estimator's result", d)
    if len(found) > k or len(set(found)) < len(found):
        raise ValueError(
            f"the estimator's result must be at most k = {k} distinct indices, not {result!r:.60}"
        )
    return np.array_equal(np.sort(found), problem.support)


def crossing(ns: ArrayLike, probability: ArrayLike, level: float = 0.5) -> float:
    """The n at which a success curve first reaches `level`; NaN if `ns` does not bracket it.

    Interpolates the normal quantile of the probability against sqrt(n), which is nearly a line.
    """
    ns = checks.real_array(ns, "ns", 1)
    probability = checks.real_array(probability, "probability", 1)
    level = checks.number(level, "level", above=0, below=1)
    if ns.shape != probability.shape or ns.min() <= 0:
        raise ValueError("ns must hold one positive number for each probability")
    order = ns.argsort(kind="stable")
    first = (probability[order] >= level).argmax()
    if first == 0:
        return math.nan
    pair = order[first - 1 : first + 1]
    edge = min(level, 1 - level) / 100  # rates of 0 and 1 have no finite quantile
    low, high = (ndtri(min(max(rate, edge), 1 - edge)) for rate in probability[pair].tolist())
    start, end = map(math.sqrt, ns[pair].tolist())
    return float(start + (end - start) * (ndtri(level) - low) / (high - low)) ** 2
