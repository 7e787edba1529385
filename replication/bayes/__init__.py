"""Som and Potter: the Bernoulli-Gaussian model, its MAP support estimate and the bounds on it."""

from replication.bayes.estimate import MapEstimate, map_cost, map_support
from replication.bayes.model import Draw, Model
