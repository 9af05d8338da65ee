package objects

import (
	"errors"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

func TestConversion(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		lib.Run(t, mpitest.Job{Ranks: 2}, all(
			check{"handles", handleIntegers},
			check{"session", func(t *testing.T, _ mpi.Comm) {
				roundTrips(t, mpi.SessionF2c, mpi.SessionFromint, newSession(t))
			}},
			check{"requests and messages", requestIntegers},
			check{"statuses", fortranStatuses},
			check{"ABI", func(t *testing.T, _ mpi.Comm) { abiQueries(t, lib.Family == abi.Standard) }},
		))
	})
}

type convertible interface {
	comparable
	C2f() (int, error)
	Toint() (int, error)
}

// roundTrips checks that each handle, and the null one, comes back as itself.
func roundTrips[H convertible](t *testing.T, f2c, fromint func(int) (H, error), handles ...H) {
	t.Helper()
	var null H
	for _, h := range append(handles, null) {
		expect.Equal(t, expect.Must(f2c(expect.Must(h.C2f())(t)))(t) == h, true)
		if value, err := h.Toint(); has(t, "MPI_Comm_toint", err) {
			expect.Equal(t, expect.Must(fromint(value))(t) == h, true)
		} else {
			expect.Is(t, failure(fromint(0)), errors.ErrUnsupported)
		}
	}
}

func handleIntegers(t *testing.T, world mpi.Comm) {
	roundTrips(t, mpi.CommF2c, mpi.CommFromint, world, mpi.CommSelf, scoped(world.Dup())(t))
	roundTrips(t, mpi.WinF2c, mpi.WinFromint, scoped(plainWindow(world))(t))
	roundTrips(t, mpi.FileF2c, mpi.FileFromint, scratchFile(t, world))
	roundTrips(t, mpi.GroupF2c, mpi.GroupFromint, mpi.GroupEmpty, scoped(world.Group())(t))
	roundTrips(t, mpi.TypeF2c, mpi.TypeFromint, mpi.Double, mpi.Uint64T, scoped(mpi.Int.Contiguous(2))(t))
	roundTrips(t, mpi.OpF2c, mpi.OpFromint, mpi.Sum, mpi.NoOp)
	roundTrips(t, mpi.InfoF2c, mpi.InfoFromint, mpi.InfoEnv, newInfo(t))
	roundTrips(t, mpi.ErrhandlerF2c, mpi.ErrhandlerFromint, mpi.ErrorsReturn, mpi.ErrorsAreFatal,
		scoped(mpi.CommCreateErrhandler(func(mpi.Comm, error) {}))(t))
	expect.Is(t, failure(mpi.CommF2c(1<<40)), mpi.ErrArg)
}

// A request or message comes back as a second handle of the same operation.
func requestIntegers(t *testing.T, _ mpi.Comm) {
	roundTrips(t, mpi.RequestF2c, mpi.RequestFromint)
	roundTrips(t, mpi.MessageF2c, mpi.MessageFromint)
	request := expect.Must(mpi.CommSelf.Irecv(mpi.Buffer{}, 0, 9))(t)
	expect.OK(t, mpi.CommSelf.Send(mpi.Buffer{}, 0, 9))
	raw := expect.Must(request.ToC())(t)
	expect.Equal(t, expect.Must(expect.Must(mpi.RequestF2c(expect.Must(request.C2f())(t)))(t).ToC())(t), raw)
	if value, err := request.Toint(); has(t, "MPI_Request_toint", err) {
		expect.Equal(t, expect.Must(expect.Must(mpi.RequestFromint(value))(t).ToC())(t), raw)
	}
	expect.Equal(t, expect.Must(request.Wait())(t).Tag, 9)

	pending(t, 31)
	message, _ := expect.Must2(mpi.CommSelf.Mprobe(0, 0))(t)
	var got int32
	expect.Must(expect.Must(mpi.MessageF2c(expect.Must(message.C2f())(t)))(t).Mrecv(mpi.Ptr(&got)))(t)
	expect.Equal(t, got, 31)
}

func fortranStatuses(t *testing.T, _ mpi.Comm) {
	status := mpi.Status{Source: mpi.ProcNull, Tag: 7, Error: mpi.ErrTruncate}
	expect.OK(t, status.SetElements(mpi.Int, 5))
	same := func(got mpi.Status, err error) {
		t.Helper()
		expect.OK(t, err)
		expect.Equal(t, []any{got.Source, got.Tag, got.Error}, []any{mpi.ProcNull, 7, mpi.ErrTruncate})
		expect.Equal(t, expect.Must(got.GetCount(mpi.Int))(t), 5)
	}
	f, err := status.C2f()
	if has(t, "MPI_Status_c2f", err) {
		same(mpi.StatusF2c(f))
	}
	if f08, err := status.C2f08(); has(t, "MPI_Status_c2f08", err) {
		same(mpi.StatusF082c(f08))
		same(mpi.StatusF2c(expect.Must(mpi.StatusF082f(f08))(t)))
		same(mpi.StatusF082c(expect.Must(mpi.StatusF2f08(f))(t)))
	}
}

func abiQueries(t *testing.T, standard bool) {
	major, minor, err := mpi.AbiGetVersion()
	if !has(t, "MPI_Abi_get_version", err) {
		return
	}
	expect.Equal(t, []int{major, minor}, map[bool][]int{true: {1, 0}, false: {-1, -1}}[standard])
	expect.Equal(t, entries(t, scoped(mpi.AbiGetInfo())(t))["mpi_aint_size"], "8")
	if !libmpi.Has("MPI_Abi_get_fortran_booleans") { // the draft had fewer procedures
		return
	}
	expect.Is(t, mpi.AbiSetFortranBooleans([]byte{1}, []byte{0, 0}), mpi.ErrArg)
	_, _, _, err = mpi.AbiGetFortranBooleans(3)
	expect.Is(t, err, mpi.ErrArg)

	// What is known of Fortran, from the library's build or from the first call, cannot be changed.
	yes, no := []byte{1, 0, 0, 0}, []byte{0, 0, 0, 0}
	if err := mpi.AbiSetFortranBooleans(yes, no); err != nil {
		expect.Is(t, err, mpi.ErrAbi)
	}
	truth, falsehood, set := expect.Must3(mpi.AbiGetFortranBooleans(4))(t)
	expect.Equal(t, []any{truth, falsehood, set}, []any{yes, no, true})
	if err := mpi.AbiSetFortranInfo(newInfo(t, "mpi_integer_size", "4")); err != nil {
		expect.Is(t, err, mpi.ErrAbi)
	}
	expect.Equal(t, entries(t, scoped(mpi.AbiGetFortranInfo())(t))["mpi_integer_size"], "4")
}
