//go:build mpibench

package main

/*
#include "bench.h"

enum { WINDOW = 64 };
MPI_Datatype particle_type;
MPI_Request persistent[WINDOW];
static MPI_Request requests[WINDOW];
static MPI_Status status;

#define PING_PONG(send, count, type) \
	if (rank == 0) OK(send(in, count, type, peer, 0, WORLD)); \
	OK(MPI_Recv(out, count, type, peer, 0, WORLD, &status)); \
	if (rank == 1) OK(send(in, count, type, peer, 0, WORLD))

#define WINDOW_OF(stride) \
	for (int i = 0; i < WINDOW; i++) \
		OK(rank == 0 ? MPI_Isend(in + i * stride, count, MPI_DOUBLE, peer, 0, WORLD, &requests[i]) \
		             : MPI_Irecv(out + i * stride, count, MPI_DOUBLE, peer, 0, WORLD, &requests[i])); \
	OK(wait_all(WINDOW, requests)); \
	OK(MPI_Barrier(WORLD))

LOOP(ping_pong, PING_PONG(MPI_Send, count, MPI_DOUBLE))
LOOP(ping_pong_ssend, PING_PONG(MPI_Ssend, count, MPI_DOUBLE))
LOOP(ping_pong_structs, PING_PONG(MPI_Send, count / 4, particle_type))
LOOP(sendrecv, OK(MPI_Sendrecv(in, count, MPI_DOUBLE, peer, 0, out, count, MPI_DOUBLE, peer, 0, WORLD, &status)))
LOOP(matched, MPI_Message message;
	OK(MPI_Send(in, count, MPI_DOUBLE, peer, 0, WORLD));
	OK(MPI_Mprobe(peer, 0, WORLD, &message, &status));
	OK(MPI_Mrecv(out, count, MPI_DOUBLE, &message, &status)))
LOOP(exchange,
	OK(MPI_Irecv(out, count, MPI_DOUBLE, peer, 0, WORLD, &requests[0]));
	OK(MPI_Isend(in, count, MPI_DOUBLE, peer, 0, WORLD, &requests[1]));
	OK(MPI_Wait(&requests[0], &status));
	OK(MPI_Wait(&requests[1], &status)))
LOOP(window_same, WINDOW_OF(0))
LOOP(window_parts, WINDOW_OF(count))
LOOP(start_all, OK(MPI_Startall(WINDOW, persistent)); OK(wait_all(WINDOW, persistent)); OK(MPI_Barrier(WORLD)))

static void make_particle_type(void) {
	MPI_Datatype fields;
	OK(MPI_Type_create_struct(3, (int[]){3, 1, 1}, (MPI_Aint[]){0, 24, 28},
		(MPI_Datatype[]){MPI_DOUBLE, MPI_INT32_T, MPI_INT16_T}, &fields));
	OK(MPI_Type_create_resized(fields, 0, 32, &particle_type));
	OK(MPI_Type_commit(&particle_type));
	OK(MPI_Type_free(&fields));
}
*/
import "C"

import (
	"context"
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/generated/mpif"
	"github.com/mpigen/mpigen/generated/mpif08"
)

const window = C.WINDOW

// A particle has fields of several types, and padding.
type particle struct {
	Position [3]float64
	ID       int32
	Kind     int16
}

var (
	requests    = make([]mpi.Request, window)
	requestsF   = make([]int, window)
	requests08  = make([]mpif08.MPI_Request, window)
	statusF     mpif.Status
	status08    mpif08.MPI_Status
	cMessage    C.MPI_Message
	cPersistent = C.persistent[:] // cgo would pass &C.persistent[0] from a copy of the array

	particlesIn, particlesOut []particle

	// ctx can be cancelled, so that no wait can take a shortcut.
	ctx, _ = context.WithCancelCause(context.Background())
)

var pointToPoint = []benchmark{
	{
		name: "PingPong", sizes: allSizes, serialized: true, c: C.ping_pong,
		ours: pingPong(func() { must(world.Send(mpi.Slice(in), peer, 0)) }, receive),
		cgo:  pingPong(func() { ok(C.MPI_Send(unsafe.Pointer(&in[0]), cCount, cDouble, cPeer, 0, cWorld)) }, cgoReceive),
		mpif: pingPong(
			func() { mpif.MPI_SEND(in, count, mpif.MPI_DOUBLE, peer, 0, mpif.MPI_COMM_WORLD, &ierror); okF() },
			func() {
				mpif.MPI_RECV(out, count, mpif.MPI_DOUBLE, peer, 0, mpif.MPI_COMM_WORLD, &statusF, &ierror)
				okF()
			}),
		mpif08: pingPong(
			func() { mpif08.MPI_Send(in, count, mpif08.MPI_DOUBLE, peer, 0, mpif08.MPI_COMM_WORLD) },
			func() { mpif08.MPI_Recv(out, count, mpif08.MPI_DOUBLE, peer, 0, mpif08.MPI_COMM_WORLD, &status08) }),
	},
	{
		name: "Ssend", sizes: tiny, c: C.ping_pong_ssend,
		ours: pingPong(func() { must(world.Ssend(mpi.Slice(in), peer, 0)) }, receive),
		cgo:  pingPong(func() { ok(C.MPI_Ssend(unsafe.Pointer(&in[0]), cCount, cDouble, cPeer, 0, cWorld)) }, cgoReceive),
	},
	{
		name: "Structs", sizes: []int{32, kib, mib}, setup: makeParticles, c: C.ping_pong_structs,
		ours: pingPong(
			func() { must(world.Send(mpi.Slice(particlesIn), peer, 0)) },
			func() { get(world.Recv(mpi.Slice(particlesOut), peer, 0)) }),
		cgo: pingPong(
			func() { ok(C.MPI_Send(unsafe.Pointer(&particlesIn[0]), cCount/4, C.particle_type, cPeer, 0, cWorld)) },
			func() {
				ok(C.MPI_Recv(unsafe.Pointer(&particlesOut[0]), cCount/4, C.particle_type, cPeer, 0, cWorld, &cStatus))
			}),
	},
	{
		name: "Sendrecv", sizes: twoSizes, serialized: true, c: C.sendrecv,
		ours: func() { get(world.Sendrecv(mpi.Slice(in), peer, 0, mpi.Slice(out), peer, 0)) },
		cgo: func() {
			ok(C.MPI_Sendrecv(unsafe.Pointer(&in[0]), cCount, cDouble, cPeer, 0, unsafe.Pointer(&out[0]), cCount, cDouble, cPeer, 0, cWorld, &cStatus))
		},
	},
	{
		name: "Mprobe", sizes: tiny, c: C.matched, // small enough for both ranks to send first
		ours: func() {
			must(world.Send(mpi.Slice(in), peer, 0))
			message, _, err := world.Mprobe(peer, 0)
			must(err)
			get(message.Mrecv(mpi.Slice(out)))
		},
		cgo: func() {
			ok(C.MPI_Send(unsafe.Pointer(&in[0]), cCount, cDouble, cPeer, 0, cWorld))
			ok(C.MPI_Mprobe(cPeer, 0, cWorld, &cMessage, &cStatus))
			ok(C.MPI_Mrecv(unsafe.Pointer(&out[0]), cCount, cDouble, &cMessage, &cStatus))
		},
	},
	{
		name: "Wait", sizes: twoSizes, nonblocking: true, serialized: true, c: C.exchange, cgo: cgoExchange,
		ours: func() {
			receiving, sending := get(world.Irecv(mpi.Slice(out), peer, 0)), get(world.Isend(mpi.Slice(in), peer, 0))
			get(receiving.Wait())
			get(sending.Wait())
		},
	},
	{
		name: "WaitContext", sizes: twoSizes, nonblocking: true, c: C.exchange, cgo: cgoExchange,
		ours: func() {
			receiving, sending := get(world.Irecv(mpi.Slice(out), peer, 0)), get(world.Isend(mpi.Slice(in), peer, 0))
			get(receiving.WaitContext(ctx))
			get(sending.WaitContext(ctx))
		},
	},
	windowOf("WindowOneSlice", 1, C.window_same),
	windowOf("WindowSubslices", window, C.window_parts),
	{
		name: "Persistent", sizes: []int{8, kib}, blocks: window, nonblocking: true, serialized: true,
		setup: makePersistent, c: C.start_all,
		ours: func() { must(mpi.Startall(requests)); must(mpi.Waitall(requests, nil)); must(world.Barrier()) },
		cgo: func() {
			ok(C.MPI_Startall(window, &cPersistent[0]))
			ok(C.wait_all(window, &cPersistent[0]))
			ok(C.MPI_Barrier(cWorld))
		},
	},
}

// pingPong is one round trip.
func pingPong(send, receive func()) func() {
	return func() {
		if rank == 0 {
			send()
			receive()
		} else {
			receive()
			send()
		}
	}
}

func receive() { get(world.Recv(mpi.Slice(out), peer, 0)) }

func cgoReceive() {
	ok(C.MPI_Recv(unsafe.Pointer(&out[0]), cCount, cDouble, cPeer, 0, cWorld, &cStatus))
}

func cgoExchange() {
	pinBoth()
	ok(C.MPI_Irecv(unsafe.Pointer(&out[0]), cCount, cDouble, cPeer, 0, cWorld, &cRequests[0]))
	ok(C.MPI_Isend(unsafe.Pointer(&in[0]), cCount, cDouble, cPeer, 0, cWorld, &cRequests[1]))
	ok(C.MPI_Wait(&cRequests[0], &cStatus))
	ok(C.MPI_Wait(&cRequests[1], &cStatus))
	pinner.Unpin()
}

func pinBoth() {
	pinner.Pin(&in[0])
	pinner.Pin(&out[0])
}

// part is the i-th block that rank 0 sends, or that rank 1 receives.
func part(i int) []float64 {
	if rank == 0 {
		return ins[i*count:][:count]
	}
	return outs[i*count:][:count]
}

// windowOf has 64 messages in flight from rank 0 to rank 1, in one block or in 64.
// A barrier keeps the sender from running ahead.
func windowOf(name string, blocks int, c unsafe.Pointer) benchmark {
	mask := blocks - 1
	return benchmark{
		name: name, sizes: []int{8, kib, 64 * kib}, blocks: blocks, nonblocking: true, serialized: true, c: c,
		ours: func() {
			for i := range requests {
				if rank == 0 {
					requests[i] = get(world.Isend(mpi.Slice(part(i&mask)), peer, 0))
				} else {
					requests[i] = get(world.Irecv(mpi.Slice(part(i&mask)), peer, 0))
				}
			}
			must(mpi.Waitall(requests, nil))
			must(world.Barrier())
		},
		cgo: func() {
			for i := range cRequests {
				block := part(i & mask)
				pinner.Pin(&block[0])
				if rank == 0 {
					ok(C.MPI_Isend(unsafe.Pointer(&block[0]), cCount, cDouble, cPeer, 0, cWorld, &cRequests[i]))
				} else {
					ok(C.MPI_Irecv(unsafe.Pointer(&block[0]), cCount, cDouble, cPeer, 0, cWorld, &cRequests[i]))
				}
			}
			ok(C.wait_all(window, &cRequests[0]))
			pinner.Unpin()
			ok(C.MPI_Barrier(cWorld))
		},
		mpif: func() {
			for i := range requestsF {
				if rank == 0 {
					mpif.MPI_ISEND(part(i&mask), count, mpif.MPI_DOUBLE, peer, 0, mpif.MPI_COMM_WORLD, &requestsF[i], &ierror)
				} else {
					mpif.MPI_IRECV(part(i&mask), count, mpif.MPI_DOUBLE, peer, 0, mpif.MPI_COMM_WORLD, &requestsF[i], &ierror)
				}
				okF()
			}
			mpif.MPI_WAITALL(window, requestsF, mpif.MPI_STATUSES_IGNORE, &ierror)
			okF()
			mpif.MPI_BARRIER(mpif.MPI_COMM_WORLD, &ierror)
			okF()
		},
		mpif08: func() {
			for i := range requests08 {
				if rank == 0 {
					mpif08.MPI_Isend(part(i&mask), count, mpif08.MPI_DOUBLE, peer, 0, mpif08.MPI_COMM_WORLD, &requests08[i])
				} else {
					mpif08.MPI_Irecv(part(i&mask), count, mpif08.MPI_DOUBLE, peer, 0, mpif08.MPI_COMM_WORLD, &requests08[i])
				}
			}
			mpif08.MPI_Waitall(window, requests08, mpif08.MPI_STATUSES_IGNORE)
			mpif08.MPI_Barrier(mpif08.MPI_COMM_WORLD)
		},
	}
}

func makeParticles() (teardown func()) {
	particlesIn = unsafe.Slice((*particle)(unsafe.Pointer(&in[0])), count/4)
	particlesOut = unsafe.Slice((*particle)(unsafe.Pointer(&out[0])), count/4)
	C.make_particle_type()
	return func() { ok(C.MPI_Type_free(&C.particle_type)) }
}

func makePersistent() (teardown func()) {
	pinBoth()
	for i := range requests {
		if block := part(i); rank == 0 {
			requests[i] = get(world.SendInit(mpi.Slice(block), peer, 0))
			ok(C.MPI_Send_init(unsafe.Pointer(&block[0]), cCount, cDouble, cPeer, 0, cWorld, &cPersistent[i]))
		} else {
			requests[i] = get(world.RecvInit(mpi.Slice(block), peer, 0))
			ok(C.MPI_Recv_init(unsafe.Pointer(&block[0]), cCount, cDouble, cPeer, 0, cWorld, &cPersistent[i]))
		}
	}
	return func() {
		for i, request := range requests {
			must(request.Free())
			ok(C.MPI_Request_free(&cPersistent[i]))
		}
		pinner.Unpin()
	}
}
