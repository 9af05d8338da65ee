"""The mpi4py sides of the cases in this folder, for the plan that the argument names."""

import json
import os
import sys
import timeit
from array import array
from collections import namedtuple
from contextlib import contextmanager, nullcontext

from mpi4py import MPI
from mpi4py.futures import MPICommExecutor

world = MPI.COMM_WORLD
rank = world.rank
peer = 1 - rank
DOUBLE, SUM, Request = MPI.DOUBLE, MPI.SUM, MPI.Request
WINDOW = 64

# A statement is compiled into its loop, so that no Python call is timed with it.
Case = namedtuple("Case", "statement fixture cumulative before after", defaults=(nullcontext, False, "", ""))


def use(inputs, outputs):
    """Make the messages of a case from two views of doubles."""
    global ins, outs, send, recv, sends, recvs, mine, parts
    ins, outs = inputs, outputs
    send, recv = [ins[:count], DOUBLE], [outs[:count], DOUBLE]
    sends, recvs = [ins, DOUBLE], [outs, DOUBLE]
    mine = send if rank == 0 else recv
    parts = [[(ins if rank == 0 else outs)[i : i + count], DOUBLE] for i in range(0, len(ins), count)]


def allocate(size, blocks):
    global count
    count = max(size // 8, 1)
    length = blocks * count
    pattern = array("d", range(1 + 1000 * rank, 998 + 1000 * rank))
    use(memoryview(pattern * (length // 997 + 1))[:length], memoryview(array("d", [0]) * length))


@contextmanager
def particles():
    global send, recv
    fields = MPI.Datatype.Create_struct([3, 1, 1], [0, 24, 28], [DOUBLE, MPI.INT32_T, MPI.INT16_T])
    particle = fields.Create_resized(0, 32).Commit()
    send, recv = [ins, particle], [outs, particle]
    yield
    particle.Free()
    fields.Free()


@contextmanager
def persistent():
    global requests
    requests = [(world.Send_init if rank == 0 else world.Recv_init)(part, peer) for part in parts]
    yield
    for request in requests:
        request.Free()


@contextmanager
def layout():
    global line, counts, sendv, recvv, sendw, recvw
    counts = [count, count]
    sendv, recvv = ([memory, counts, [0, count], DOUBLE] for memory in (ins, outs))
    sendw, recvw = ([memory, counts, [0, 8 * count], [DOUBLE, DOUBLE]] for memory in (ins, outs))
    line = world.Create_cart([2], [False])
    yield
    line.Free()


def one_sided(statement, fenced, reads=False, cumulative=False):
    @contextmanager
    def window():
        global win, fetched
        win, fetched = MPI.Win.Allocate(max(8 * len(outs), 16), 8, comm=world), [array("d", [0]), DOUBLE]
        memory = memoryview(win.tomemory()).cast("B").cast("d")[: len(outs)]
        memory[:] = ins if reads else outs
        use(memory, outs) if reads else use(ins, memory)
        win.Fence() if fenced else win.Lock_all()
        yield
        win.Fence(MPI.MODE_NOSUCCEED) if fenced else win.Unlock_all()
        win.Free()

    return Case(statement + ("\nwin.Fence()" if fenced else "\nwin.Flush(peer)"), window, cumulative)


@contextmanager
def open_file():
    global file, offset
    file = MPI.File.Open(world, os.path.join(plan["Dir"], "data"), MPI.MODE_CREATE | MPI.MODE_RDWR)
    offset = 8 * count * rank
    file.Write_at(offset, send)
    yield
    file.Close()


def writing(statement):
    return Case(statement, open_file, before="file.Write_at(offset, recv)", after="file.Read_at(offset, recv)")


@contextmanager
def attribute():
    global keyval
    keyval = MPI.Comm.Create_keyval()
    world.Set_attr(keyval, 42)
    yield
    world.Delete_attr(keyval)
    MPI.Comm.Free_keyval(keyval)


def ping_pong(sending, receiving, *rest):
    return Case(f"{sending}; {receiving}" if rank == 0 else f"{receiving}; {sending}", *rest)


def window_of(messages):
    start = "Isend" if rank == 0 else "Irecv"
    return Case(f"Request.Waitall([world.{start}(part, peer) for part in {messages}]); world.Barrier()")


def local(expression, *rest):
    return returning(f"result = {expression}", "result", *rest)


progress = {"name": "anneal", "step": 7 + rank, "loss": 0.5}


def digest_progress(p):
    return len(p["name"]) + p["step"] + p["loss"]


def make_entries():
    return [
        {"id": i, "name": f"record-{i}", "scores": {"alpha": float(x), "beta": x / 2, "gamma": x / 4}}
        for i, x in enumerate(range(rank, rank + 10_000))
    ]


def digest_entries(entries):
    return sum(e["id"] + len(e["name"]) + sum(e["scores"].values()) for e in entries)


def returning(statement, digest, *rest):
    """A case whose statement sets result."""
    return Case("global result\n" + statement, *rest, before="result = None", after=f"outs[-1] = {digest}")


def round_trip(create, digest):
    @contextmanager
    def fixture():
        global sent
        sent = create()
        yield
        sent = None

    return returning(ping_pong("world.send(sent, peer)", "result = world.recv(None, peer)").statement, digest, fixture)


def square(x):
    return x * x


def pool_map():
    with MPICommExecutor(world) as executor:
        return list(executor.map(square, range(1000))) if executor else []


COLLECTIVES = {
    "Barrier": "world.Barrier()",
    "Bcast": "world.Bcast(mine, 0)",
    "Reduce": "world.Reduce(send, recv, SUM, 0)",
    "Allreduce": "world.Allreduce(send, recv, SUM)",
    "Scan": "world.Scan(send, recv, SUM)",
    "ReduceScatterBlock": "world.Reduce_scatter_block(sends, recv, SUM)",
    "ReduceScatter": "world.Reduce_scatter(sends, recv, counts, SUM)",
    "Gather": "world.Gather(send, recvs, 0)",
    "Gatherv": "world.Gatherv(send, recvv, 0)",
    "Scatter": "world.Scatter(sends, recv, 0)",
    "Scatterv": "world.Scatterv(sendv, recv, 0)",
    "Allgather": "world.Allgather(send, recvs)",
    "Allgatherv": "world.Allgatherv(send, recvv)",
    "Alltoall": "world.Alltoall(sends, recvs)",
    "Alltoallv": "world.Alltoallv(sendv, recvv)",
    "Alltoallw": "world.Alltoallw(sendw, recvw)",
    "NeighborAllgather": "line.Neighbor_allgather(send, recvs)",
    "NeighborAlltoall": "line.Neighbor_alltoall(sends, recvs)",
    "NeighborAlltoallv": "line.Neighbor_alltoallv(sendv, recvv)",
    "Ibarrier": "world.Ibarrier().Wait()",
    "Ibcast": "world.Ibcast(mine, 0).Wait()",
    "Iallreduce": "world.Iallreduce(send, recv, SUM).Wait()",
    "Iallgather": "world.Iallgather(send, recvs).Wait()",
    "Ialltoallv": "world.Ialltoallv(sendv, recvv).Wait()",
    "IneighborAlltoall": "line.Ineighbor_alltoall(sends, recvs).Wait()",
}

CASES = {
    "p2p/PingPong": ping_pong("world.Send(send, peer)", "world.Recv(recv, peer)"),
    "p2p/Ssend": ping_pong("world.Ssend(send, peer)", "world.Recv(recv, peer)"),
    "p2p/Structs": ping_pong("world.Send(send, peer)", "world.Recv(recv, peer)", particles),
    "p2p/Sendrecv": Case("world.Sendrecv(send, peer, 0, recv, peer)"),
    "p2p/Mprobe": Case("world.Send(send, peer); world.Mprobe(peer).Recv(recv)"),
    "p2p/Wait": Case("a = world.Irecv(recv, peer); b = world.Isend(send, peer); a.Wait(); b.Wait()"),
    "p2p/WindowOneSlice": window_of("parts * WINDOW"),
    "p2p/WindowSubslices": window_of("parts"),
    "p2p/Persistent": Case("MPI.Prequest.Startall(requests); Request.Waitall(requests); world.Barrier()", persistent),
    **{"coll/" + name: Case(statement, layout) for name, statement in COLLECTIVES.items()},
    **{
        "rma/" + name + completion: one_sided(statement, completion == "Fence", **options)
        for completion in ("Flush", "Fence")
        for name, statement, options in (
            ("Put", "win.Put(send, peer)", {}),
            ("Get", "win.Get(recv, peer)", {"reads": True}),
            ("Accumulate", "win.Accumulate(send, peer, None, SUM)", {"cumulative": True}),
            ("FetchAndOp", "win.Fetch_and_op(send, fetched, peer, 0, SUM)", {"cumulative": True}),
        )
    },
    "file/WriteAt": writing("file.Write_at(offset, send)"),
    "file/ReadAt": Case("file.Read_at(offset, recv)", open_file),
    "file/WriteAtAll": writing("file.Write_at_all(offset, send)"),
    "file/ReadAtAll": Case("file.Read_at_all(offset, recv)", open_file),
    "local/Rank": local("world.rank"),
    "local/Size": local("world.size"),
    "local/TypeSize": local("DOUBLE.size"),
    "local/Wtime": local("MPI.Wtime() >= 0"),
    "local/Iprobe": local("not world.Iprobe(peer, 1)"),
    "local/GetAttr": local("world.Get_attr(keyval)", attribute),
    "value/Struct": round_trip(lambda: progress, "digest_progress(result)"),
    "value/Records": round_trip(make_entries, "digest_entries(result)"),
    "value/Floats": round_trip(lambda: array("d", ins.tobytes()), "result[0] + result[-1]"),
    "value/Bcast": returning("result = world.bcast(progress)", "digest_progress(result)"),
    "value/Allgather": returning("result = world.allgather(progress)", "digest_progress(result[peer])"),
    "value/Alltoall": returning("result = world.alltoall([progress, progress])", "digest_progress(result[peer])"),
    "value/Allreduce": returning("result = world.allreduce(ins[0])", "result"),
    "pool/Map": returning("result = pool_map()", "sum(i * x for i, x in enumerate(result))"),
}


def measure(case, turns, turn_time):
    """Time a case as measure.go does, and return its sample."""
    timer = timeit.Timer(case.statement, "import gc; gc.enable()", globals=globals())
    probes = range(len(outs) - 1, -1, -(len(outs) // 256 | 1))

    def timed(n):
        world.Barrier()
        elapsed = timer.timeit(n)
        start = timeit.default_timer()
        world.Barrier()
        return 1e9 * (elapsed + timeit.default_timer() - start)

    n = 1
    while (elapsed := min(world.allreduce(timed(n), MPI.MAX) for _ in range(2))) < turn_time / 4:
        n *= 2
    n = max(int(n * turn_time / elapsed), 1)

    times = []
    for _ in range(turns):
        for i in probes:
            outs[i] = 0
        exec(case.before, globals())
        times.append(timed(n) / n)
        exec(case.after, globals())
    digest = sum(outs[i] * (1 + rank + i % 13) for i in probes) / (n if case.cumulative else 1)
    return {"Times": times, "Digest": world.allreduce(digest)}


if __name__ == "__main__":
    assert world.size == 2 and MPI.Query_thread() == MPI.THREAD_MULTIPLE
    with open(sys.argv[1]) as source:
        plan = json.load(source)
    results = []
    for asked in plan["Cases"]:
        if case := CASES.get(asked["Name"]):
            allocate(asked["Bytes"], asked["Blocks"])
            with case.fixture():
                sample = measure(case, asked["Turns"], asked["TurnTime"])
            results.append({"Label": asked["Label"], "Samples": {"mpi4py": sample}})
    if rank == 0:
        with open(plan["Output"], "w") as output:
            json.dump({"Cases": results}, output)
