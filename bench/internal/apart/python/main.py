"""The mpi4py side of ../main.go, which has the command line."""

import sys
from time import perf_counter

import numpy as np
from common import rank, ranks, sampled, world
from mpi4py import MPI
from mpi4py.futures import MPICommExecutor
from programs import PROGRAMS

# A case takes its size, and returns the operation and a function from its result to the digest.


def numbers(n):
    return 1.0 + 1000 * rank + np.arange(n) % 997


def on_buffers(operation, sent=1, received=1):
    def case(size):
        a, b = numbers(sent * size // 8), np.zeros(received * size // 8)
        return operation(a, b), lambda _: sampled(b)

    return case


def ping_pong(a, b):
    if rank % 2 == 0:
        return lambda: (world.Send(a, rank ^ 1), world.Recv(b, rank ^ 1))
    return lambda: (world.Recv(b, rank ^ 1), world.Send(a, rank ^ 1))


def on_objects(operation):
    def case(size):
        blocks = np.split(numbers(ranks * size // 8), ranks)
        return lambda: operation(blocks), lambda got: sampled(np.concatenate(got))

    return case


def shuffle(n):
    records = [[(f"key-{7 * k + rank}", k, k / 2) for k in range(to * n, (to + 1) * n)] for to in range(ranks)]
    return lambda: world.alltoall(records), lambda got: sum(len(key) + k + score for part in got for key, k, score in part)


def square(k):
    return k * k


def trivial(n):
    def run():
        with MPICommExecutor(world) as executor:
            return sum(executor.map(square, range(n), unordered=True)) if executor else 0

    return run, float


CASES = {
    "mpi/Sendrecv": on_buffers(lambda a, b: lambda: world.Sendrecv(a, rank ^ 1, 0, b, rank ^ 1)),
    "mpi/PingPong": on_buffers(ping_pong),
    "mpi/Bcast": on_buffers(lambda a, b: lambda: world.Bcast(a if rank == 0 else b)),
    "mpi/Allreduce": on_buffers(lambda a, b: lambda: world.Allreduce(a, b)),
    "mpi/Allgather": on_buffers(lambda a, b: lambda: world.Allgather(a, b), 1, ranks),
    "mpi/Alltoall": on_buffers(lambda a, b: lambda: world.Alltoall(a, b), ranks, ranks),
    "value/Alltoall": on_objects(world.alltoall),
    "value/Allgather": on_objects(lambda blocks: world.allgather(blocks[0])),
    "value/Bcast": on_objects(lambda blocks: [world.bcast(blocks[0])]),
    "value/Shuffle": shuffle,
    "pool/Trivial": trivial,
    **{name: lambda size, program=program: (program(size), float) for name, program in PROGRAMS.items()},
}


def timed(operation, n):
    world.Barrier()
    start = perf_counter()
    for _ in range(n):
        result = operation()
    return world.allreduce(perf_counter() - start, MPI.MAX), result


if __name__ == "__main__":
    for argument in sys.argv[2:]:
        name, size, n = argument.split(":")
        (operation, digest), n = CASES[name](int(size)), int(n)
        while timed(operation, n)[0] < float(sys.argv[1]):
            n *= 2
        seconds, result = timed(operation, n)
        total = world.allreduce(digest(result))
        if rank == 0:
            print(f"result {argument} {1e9 * seconds / n} {total}", flush=True)
