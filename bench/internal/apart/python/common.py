"""What the cases share."""

import numpy as np
from mpi4py import MPI

world = MPI.COMM_WORLD
rank, ranks = world.rank, world.size


def random(first, n):
    """Numbers of the SplitMix64 sequence."""
    u = np.uint64
    z = np.arange(first + 1, first + 1 + n, dtype=u) * u(0x9E3779B97F4A7C15)
    z = (z ^ z >> u(30)) * u(0xBF58476D1CE4E5B9)
    z = (z ^ z >> u(27)) * u(0x94D049BB133111EB)
    return z ^ z >> u(31)


def sampled(x):
    return float(x[::61] @ (1.0 + rank + np.arange(0, len(x), 61) % 13))
