package objects

import (
	"errors"
	"testing"
	"weak"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

// released is a check that use calls its closure and then lets go of it, with no further call to help.
func released(name string, use func(t *testing.T, closure func()) error) check {
	return check{name, func(t *testing.T, _ mpi.Comm) {
		called, captured := false, new([64]int)
		watched := weak.Make(captured)
		expect.OK(t, use(t, func() { captured[0]++; called = true }))
		collect()
		expect.Equal(t, []bool{called, watched.Value() == nil}, []bool{true, true})
	}}
}

func TestClosuresAreReleased(t *testing.T) {
	mpitest.Run(t, 1, all(
		released("operation", func(t *testing.T, closure func()) error {
			op := expect.Must(mpi.OpCreate(func(_, _ []int) { closure() }, true))(t)
			return errors.Join(mpi.ReduceLocal(mpi.Ptr(new(1)), mpi.Ptr(new(2)), op), op.Free())
		}),
		released("key", func(t *testing.T, closure func()) error {
			key := expect.Must(mpi.CommCreateKeyval(nil, func(mpi.Comm, mpi.CommKeyval, any) error { closure(); return nil }))(t)
			return errors.Join(mpi.CommSelf.SetAttr(key, 1), mpi.CommSelf.DeleteAttr(key), key.Free())
		}),
		released("handler", func(t *testing.T, closure func()) error {
			handler := expect.Must(mpi.CommCreateErrhandler(func(mpi.Comm, error) { closure() }))(t)
			comm := expect.Must(mpi.CommSelf.Dup())(t)
			expect.Must(expect.Must(comm.Ibarrier())(t).Wait())(t)
			return errors.Join(comm.SetErrhandler(handler), comm.CallErrhandler(mpi.ErrOther), handler.Free(), comm.Free())
		}),
		released("generalized request", func(t *testing.T, closure func()) error {
			request := expect.Must(mpi.GrequestStart(func(*mpi.Status) error { closure(); return nil }, nil, nil))(t)
			return errors.Join(request.GrequestComplete(), failure(request.Wait()))
		}),
	))
}
