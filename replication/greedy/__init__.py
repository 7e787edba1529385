"""Wei and Ye: orthogonal multi matching pursuit (OMMP, or OSGA), its bounds and best errors."""

from replication.greedy.results import BatchPursuit, Pursuit
from replication.greedy.solver import ommp, ommp_batch
