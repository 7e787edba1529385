"""What the kernels' server does once, so that no notebook has to."""

import ipykernel.kernelapp
import matplotlib.backends.backend_pdf
import seaborn
from matplotlib.mathtext import MathTextParser

from replication import bayes, greedy, joint, lab
from replication.runner import kernels

# numba and the typesetter of formulas each set themselves up on first use.
joint.draw_problem(d=2, k=1, m=1, n=1, seed=0)
MathTextParser("path").parse("$n_0$")
