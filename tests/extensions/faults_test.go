package extensions

import (
	"errors"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/generated/mpix"
	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

// has reports whether a call was one that the library has. Any other failure fails the test.
func has(t *testing.T, err error) bool {
	t.Helper()
	if !errors.Is(err, errors.ErrUnsupported) {
		expect.OK(t, err)
	}
	return err == nil
}

func TestFaultToleranceWithoutAFault(t *testing.T) {
	mpitest.Run(t, 2, func(t *testing.T, world mpi.Comm) {
		comm := expect.Must(world.Dup())(t)
		if bits, err := mpix.CommAgree(comm, 0b101<<comm.Rank()|0b10000); has(t, err) {
			expect.Equal(t, bits, 0b10000)
		}
		bits := 6 + comm.Rank()
		if request, err := mpix.CommIagree(comm, &bits); has(t, err) {
			expect.Must(request.Wait())(t)
			expect.Equal(t, bits, 6)
		}
		if same, err := mpix.CommShrink(comm); has(t, err) {
			expect.Equal(t, expect.Must(same.Compare(comm))(t), mpi.Congruent)
			expect.OK(t, same.Free())
		}
		if same, request, err := mpix.CommIshrink(comm); has(t, err) {
			expect.Must(request.Wait())(t)
			expect.Equal(t, same.Size(), 2)
			expect.OK(t, same.Free())
		}
		if n, err := mpix.CommAckFailed(comm, 2); has(t, err) {
			expect.Equal(t, n, 0)
		}
		has(t, mpix.CommFailureAck(comm))
		for _, list := range []func(mpi.Comm) (mpi.Group, error){mpix.CommGetFailed, mpix.CommFailureGetAcked} {
			if failed, err := list(comm); has(t, err) && failed != mpi.GroupNull {
				expect.Equal(t, failed.Size(), 0)
			}
		}
		expect.OK(t, comm.Free())

		own := expect.Must(mpi.CommSelf.Dup())(t)
		if has(t, mpix.CommRevoke(own)) {
			if revoked, err := mpix.CommIsRevoked(own); has(t, err) {
				expect.Equal(t, revoked, true)
			}
		}
		for _, query := range []func() (int, error){mpix.QueryCudaSupport, mpix.QueryRocmSupport, mpix.QueryHipSupport, mpix.QueryZeSupport} {
			if answer, err := query(); has(t, err) && answer != 0 && answer != 1 {
				t.Errorf("got the answer %d", answer)
			}
		}
	})
}

// tolerant runs f for each library whose launcher lets a job outlive a rank.
func tolerant(t *testing.T, f func(t *testing.T, lib mpitest.Library)) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		if lib.Family != abi.OpenMPI || !strings.Contains(lib.Exec(t, mpitest.Job{}, "--version").Output, " 5.") {
			t.Skip("it needs Open MPI 5")
		}
		f(t, lib)
	})
}

func TestSurviveExample(t *testing.T) {
	program := mpitest.Build(t, "../../examples/survive")
	tolerant(t, func(t *testing.T, lib mpitest.Library) {
		got := lib.Exec(t, mpitest.Job{}, "--with-ft", "ulfm", "-n", "4", program)
		if !strings.Contains(got.Output, "the sum is 500000500000, with 3 of 4 ranks left") || got.ExitCode != 0 {
			t.Errorf("got %+v", got)
		}
	})
}

func TestAgreeReturnsItsBitsWithTheError(t *testing.T) {
	program := mpitest.Build(t, "./testdata/agree")
	tolerant(t, func(t *testing.T, lib mpitest.Library) {
		got := lib.Exec(t, mpitest.Job{}, "--with-ft", "ulfm", "-n", "3", program)
		const want = "bits 6, class MPIX_ERR_PROC_FAILED, failed [2], then 6 <nil>, revoked true"
		if strings.Count(got.Output, want) != 2 {
			t.Errorf("got %+v, want twice: %s", got, want)
		}
	})
}
