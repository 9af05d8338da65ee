package messaging

import (
	"errors"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/generated/mpif"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

func TestATruncatedReceiveNamesItsSender(t *testing.T) {
	const sender, tag = 1, 7
	mpitest.Run(t, 2, func(t *testing.T, world mpi.Comm) {
		short := mpi.Slice(make([]int32, 1))
		fortran := func(receive func(status *mpif.Status, ierror *int)) (mpi.Status, error) {
			var status mpif.Status
			var ierror, class int
			receive(&status, &ierror)
			mpif.MPI_ERROR_CLASS(ierror, &class, nil)
			return mpi.Status{Source: status[mpif.MPI_SOURCE], Tag: status[mpif.MPI_TAG]}, mpi.ErrorCode(class)
		}
		posted := func() mpi.Request { return expect.Must(world.Irecv(short, mpi.AnySource, mpi.AnyTag))(t) }
		for i, receive := range []func() (mpi.Status, error){
			func() (mpi.Status, error) { return world.Recv(short, mpi.AnySource, mpi.AnyTag) },
			func() (mpi.Status, error) {
				return world.Sendrecv(mpi.Buffer{}, mpi.ProcNull, 0, short, mpi.AnySource, mpi.AnyTag)
			},
			func() (mpi.Status, error) {
				return world.SendrecvReplace(short, mpi.ProcNull, 0, mpi.AnySource, mpi.AnyTag)
			},
			func() (mpi.Status, error) {
				message, _ := expect.Must2(world.Mprobe(mpi.AnySource, mpi.AnyTag))(t)
				return message.Mrecv(short)
			},
			func() (mpi.Status, error) { return posted().Wait() },
			func() (mpi.Status, error) {
				_, status, err := mpi.Waitany([]mpi.Request{posted()})
				return status, err
			},
			func() (mpi.Status, error) {
				return fortran(func(status *mpif.Status, ierror *int) {
					mpif.MPI_RECV(short, 1, mpif.MPI_INTEGER, mpif.MPI_ANY_SOURCE, mpif.MPI_ANY_TAG, mpif.MPI_COMM_WORLD, status, ierror)
				})
			},
			func() (mpi.Status, error) {
				return fortran(func(status *mpif.Status, ierror *int) { mpif.MPI_WAIT(new(mpif.FromRequest(posted())), status, ierror) })
			},
		} {
			if world.Rank() == sender {
				expect.OK(t, world.Send(mpi.Slice([]int32{1, 2}), 0, tag))
				continue
			}
			status, err := receive()
			if !errors.Is(err, mpi.ErrTruncate) {
				t.Errorf("receive %d: got %v", i, err)
			}
			expect.Equal(t, []int{i, status.Source, status.Tag}, []int{i, sender, tag})
		}
	})
}

func TestAnArrivedMessageThatIsTooLongIsAnError(t *testing.T) {
	mpitest.Run(t, 2, func(t *testing.T, world mpi.Comm) {
		for i, receive := range []func(mpi.Buffer) (mpi.Status, error){
			func(b mpi.Buffer) (mpi.Status, error) { return world.Recv(b, mpi.AnySource, 0) },
			func(b mpi.Buffer) (mpi.Status, error) {
				return world.Sendrecv(mpi.Slice(make([]int32, 9)), mpi.ProcNull, 0, b, mpi.AnySource, 0)
			},
			func(b mpi.Buffer) (mpi.Status, error) {
				return world.SendrecvReplace(b, mpi.ProcNull, 0, mpi.AnySource, 0)
			},
		} {
			for room, want := range []error{mpi.ErrTruncate, nil, nil} {
				if world.Rank() == 1 {
					expect.OK(t, world.Send(mpi.Slice([]int32{1, 2}), 0, 0))
					continue
				}
				expect.Must(world.Probe(1, 0))(t)
				if _, err := receive(mpi.Slice(make([]int32, room+1))); !errors.Is(err, want) {
					t.Errorf("blocking way %d with room for %d: got %v, want %v", i, room+1, err, want)
				}
			}
		}
		for i, complete := range []func([]mpi.Request) error{
			func(r []mpi.Request) error { _, err := r[1].Wait(); return err },
			func(r []mpi.Request) error { _, err := r[1].WaitContext(t.Context()); return err },
			func(r []mpi.Request) error { return mpi.Waitall(r, nil) },
			func(r []mpi.Request) error { _, _, err := mpi.Waitany(r); return err },
			func(r []mpi.Request) error { _, err := mpi.Waitsome(r, nil); return err },
		} {
			for room, want := range []error{mpi.ErrTruncate, nil, nil} {
				if world.Rank() == 1 {
					expect.OK(t, world.Send(mpi.Slice([]int32{1, 2}), 0, 0))
					continue
				}
				expect.Must(world.Probe(1, 0))(t)
				request := expect.Must(world.Irecv(mpi.Slice(make([]int32, room+1)), mpi.AnySource, 0))(t)
				if err := complete([]mpi.Request{{}, request}); !errors.Is(err, want) {
					t.Errorf("way %d with room for %d: got %v, want %v", i, room+1, err, want)
				}
			}
		}
	})
}
