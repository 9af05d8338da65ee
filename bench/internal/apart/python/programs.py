"""The programs of ../programs.go, in whole arrays wherever numpy has the operation."""

from collections import Counter
from zlib import crc32

import numpy as np
from common import random, rank, ranks, sampled, world
from mpi4py import MPI

STEPS, DEGREE = 200, 8


def framed_ones(n):
    u = np.zeros((n // ranks + (rank < n % ranks) + 2, n + 2))
    u[1:-1, 1:-1] = 1
    return u


def exchange(u):
    above, below = rank - 1 if rank > 0 else MPI.PROC_NULL, rank + 1 if rank < ranks - 1 else MPI.PROC_NULL
    world.Sendrecv(u[1], above, 0, u[-1], below)
    world.Sendrecv(u[-2], below, 0, u[0], above)


def heat(n):
    def run():
        u = framed_ones(n)
        new = np.zeros_like(u)
        for _ in range(STEPS):
            exchange(u)
            inner = new[1:-1, 1:-1]
            np.add(u[:-2, 1:-1], u[2:, 1:-1], out=inner)
            inner += u[1:-1, :-2]
            inner += u[1:-1, 2:]
            inner *= 0.25
            u, new = new, u
        return u[1:-1].sum()

    return run


def conjugate_gradients(n):
    def run():
        direction = framed_ones(n)
        p = direction[1:-1]
        x, q, r, rr = np.zeros_like(p), np.zeros_like(p), p.copy(), float(n * n)
        inner = q[:, 1:-1]
        for _ in range(STEPS):
            exchange(direction)
            np.multiply(p[:, 1:-1], 4, out=inner)
            inner -= direction[:-2, 1:-1]
            inner -= direction[2:, 1:-1]
            inner -= p[:, :-2]
            inner -= p[:, 2:]
            alpha = rr / world.allreduce(float(np.vdot(p, q)))
            x += alpha * p
            r -= alpha * q
            rr, last = world.allreduce(float(np.vdot(r, r))), rr
            p *= rr / last
            p += r
        return x.sum()

    return run


def shuffle(data, counts):
    got = np.empty_like(counts)
    world.Alltoall(counts, got)
    result = np.empty(got.sum(), data.dtype)
    world.Alltoallv([data, counts], [result, got])
    return result


def sample_sort(n):
    unsorted = random(rank * n, n).astype(np.uint32)

    def run():
        keys, samples = np.sort(unsorted), np.empty(ranks * ranks, np.uint32)
        world.Allgather(keys[np.arange(ranks) * n // ranks], samples)
        samples.sort()
        keys = shuffle(keys, np.diff(np.searchsorted(keys, samples[ranks::ranks]), prepend=0, append=n))
        keys.sort()
        return sampled(keys)

    return run


def word_count(n):
    r = random(rank * n, n)
    text = " ".join(f"w{k}" for k in ((r >> np.uint64(32)) % (np.uint64(2) << r % np.uint64(17))).tolist())

    def run():
        outgoing, counts = [{} for _ in range(ranks)], Counter()
        for word, count in Counter(text.split()).items():
            outgoing[crc32(word.encode()) % ranks][word] = count
        for tallies in world.alltoall(outgoing):
            counts.update(tallies)
        return sum(count * count * len(word) for word, count in counts.items())

    return run


def search(scale):
    n = 1 << scale
    edges = (random(rank * n * DEGREE, n * DEGREE) % np.uint64(ranks * n)).astype(np.int32).reshape(n, DEGREE)

    def run():
        visited, outgoing, answer = np.zeros(n, bool), np.zeros(int(rank == 0), np.int32), 0
        for level in range(ranks * n):
            owners = outgoing >> scale
            parts = [np.compress(owners == to, outgoing) for to in range(ranks)]
            reached = np.zeros(n, bool)
            reached[shuffle(np.concatenate(parts), np.array([len(part) for part in parts])) & (n - 1)] = True
            found = np.flatnonzero(reached & ~visited)
            visited |= reached
            outgoing = edges.take(found, axis=0).ravel()
            answer += level * len(found)
            if world.allreduce(len(found)) == 0:
                break
        return answer

    return run


PROGRAMS = {
    "program/Heat": heat,
    "program/CG": conjugate_gradients,
    "program/Sort": sample_sort,
    "program/WordCount": word_count,
    "program/BFS": search,
}
