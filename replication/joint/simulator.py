"""The closed form's chance of success, simulated without drawing the matrices.

For Gaussian matrices this reduction (ours) is exact in distribution. Given a sample, its k proxies
on the support take O(k) draws. Given the measurements, the d - k scores off the support are
independent sums of chi-square variables with weights |y_j|^2 / m. So if F is their distribution
function, recovery succeeds with probability F(lowest score on the support) ** (d - k).

The noise acts as one more entry of x, of size `noise`, so that y ~ N(0, r^2 I / m) with
r^2 = |x|^2 + noise^2. Given q = |y|^2 / r^2, the proxies on the support are normal with mean q x
and covariance (|y|^2 / m) (I - x x^T / r^2).
"""

import numpy as np

from replication.checks import Floats
from replication.compiled import kernel
from replication.joint.chi_square import upper_tail
from replication.joint.normals import normals

BLOCK = 2**16  # proxies at a time


def success_chances(
    rng: np.random.Generator,
    d: int,
    m: int,
    ns: list[int],
    gaussian: bool,
    deviations: Floats,
    noise: float,
) -> Floats:
    """One trial: the chance of success after each number of samples, given what was drawn."""
    k, total = len(deviations), max(ns)
    spherical = gaussian and k > 1 and (deviations == deviations[0]).all()
    (weights, lowest), sums, step = np.empty((2, total)), np.zeros(k), 1 + BLOCK // k
    wanted = np.bincount(ns)[1:]
    for start in range(0, total, step):
        count = min(step, total - start)
        q, z = rng.chisquare(m, count) / m, normals(rng, (count, k))
        along_noise = normals(rng, (count,), noise) if noise else 0.0
        if spherical:
            # The proxies' direction is uniform, like that of z. The length of z is independent
            # of its direction, and serves as the length of x.
            length = np.vecdot(z, z)
            energy = length * deviations[0] ** 2
            weight = (energy + noise**2) * q / m
            along_x = np.sqrt(energy) * q + np.sqrt(q / m) * along_noise
            scale = (along_x**2 + rng.chisquare(k - 1, count) * weight) / length
        else:  # Rademacher signs do not change the squares
            x = normals(rng, (count, k)) * deviations if gaussian else deviations
            r2, overlap = np.vecdot(x, x) + noise**2, np.vecdot(x, z) + along_noise
            scale = weight = r2 * q / m
            z += (q / np.sqrt(weight) - overlap / r2)[:, None] * x
        weights[start : start + count] = weight
        _add_up(scale, z, sums, wanted[start:], lowest[start:])
    tails = [upper_tail(weights[:n], lowest[n - 1], 1e-7 / d) for n in ns]
    with np.errstate(divide="ignore"):
        return np.exp(float(d - k) * np.log1p(np.negative(tails)))


@kernel
def _add_up(scale: Floats, z: Floats, sums: Floats, wanted: np.ndarray, lowest: Floats) -> None:
    """Add the squared proxies, scale * z², to `sums`, and note the lowest sum where wanted."""
    for j in range(len(scale)):
        for i in range(len(sums)):
            sums[i] += scale[j] * z[j, i] ** 2
        if wanted[j]:
            lowest[j] = sums.min()
