"""What the kernels' server does once, so that no notebook has to."""

import io

import ipykernel.kernelapp
from matplotlib.figure import Figure

from replication import bayes, greedy, joint, lab
from replication.runner import kernels

# numba, the typesetter of formulas and the PDF writer each set themselves up on first use.
joint.draw_problem(d=2, k=1, m=1, n=1, seed=0)
lab.style()
figure = Figure()
figure.suptitle("$n_0$")
figure.savefig(io.BytesIO(), format="pdf")
