package extensions

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/extensions/generated/mpix"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

func TestBindingsAreCurrent(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the generator")
	}
	check := exec.CommandContext(t.Context(), mpitest.Build(t, "../../cmd/mpigen"),
		"-strict", "-check", "-specs", "testdata", "-specs", "../../examples/extension/side", "-out", "generated")
	if messages, err := check.CombinedOutput(); err != nil {
		t.Errorf("run go generate ./tests/extensions: %v\n%s", err, messages)
	}
}

func TestVendorsProcedures(t *testing.T) {
	job := mpitest.Job{Ranks: 2, Env: []string{"MPIR_CVAR_CH4_RESERVE_VCIS=2"}}
	job.Run(t, func(t *testing.T, world mpi.Comm) {
		for _, test := range []struct {
			name string
			run  func(*testing.T, mpi.Comm)
		}{{"streams", streams}, {"threadcomm", threadcomm}, {"iov", iov}, {"queries", queries}, {"attributes", attributes}} {
			t.Run(test.name, func(t *testing.T) { test.run(t, world) })
		}
	})
}

func streams(t *testing.T, world mpi.Comm) {
	stream, err := mpix.StreamCreate(mpi.InfoNull)
	if !has(t, err) {
		return
	}
	other, sent, got := 1-world.Rank(), 10+world.Rank(), 0
	several := expect.Must(mpix.StreamCommCreateMultiplex(world, []mpix.Stream{stream}))(t)
	receiving := expect.Must(mpix.StreamIrecv(mpi.Ptr(&got), other, 1, several, 0, 0))(t)
	expect.OK(t, mpix.StreamSend(mpi.Ptr(&sent), other, 1, several, 0, 0))
	for !expect.Must(mpix.RequestIsComplete(receiving))(t) {
		expect.OK(t, mpix.StreamProgress(stream))
	}
	expect.Must(receiving.Wait())(t)
	expect.Equal(t, got, 10+other)

	sent = 20 + world.Rank()
	sending := expect.Must(mpix.StreamIsend(mpi.Ptr(&sent), other, 2, several, 0, 0))(t)
	expect.Must(mpix.StreamRecv(mpi.Ptr(&got), other, 2, several, 0, 0))(t) // MPICH 5 leaves the status unset.
	expect.Must(sending.Wait())(t)
	expect.Equal(t, got, 20+other)

	// Without a GPU nothing can be enqueued, but Go's memory must not even reach the library.
	expect.Is(t, mpix.SendEnqueue(mpi.Ptr(&sent), other, 0, several), mpi.ErrBuffer)
	expect.Is(t, mpix.AllreduceEnqueue(mpi.InPlace, mpi.Ptr(&got), mpi.Sum, several), mpi.ErrBuffer)

	expect.OK(t, several.Free())
	for _, given := range []mpix.Stream{stream, mpix.StreamNull} {
		comm := expect.Must(mpix.StreamCommCreate(world, given))(t)
		expect.Equal(t, expect.Must(mpix.CommGetStream(comm, 0))(t), given)
		expect.OK(t, comm.Free())
	}
	expect.OK(t, mpix.StartProgressThread(stream))
	expect.OK(t, mpix.StopProgressThread(stream))
	expect.OK(t, mpix.StreamFree(stream))
	expect.Is(t, mpix.StreamFree(stream), mpi.ErrArg)
	expect.Equal(t, stream.Valid(), false)
}

func threadcomm(t *testing.T, world mpi.Comm) {
	const threads = 2
	shared, err := mpix.ThreadcommInit(world, threads)
	if !has(t, err) {
		return
	}
	var group errgroup.Group
	for range threads {
		group.Go(func() error {
			comm, err := mpix.ThreadcommStart(shared)
			if err != nil {
				return err
			}
			sum := comm.Rank()
			if err := comm.Allreduce(mpi.InPlace, mpi.Ptr(&sum), mpi.Sum); err != nil {
				return err
			}
			if is, err := mpix.CommTestThreadcomm(comm); sum != 6 || comm.Size() != 4 || !is {
				return fmt.Errorf("got the sum %d of %d ranks; a thread's: %t, %w", sum, comm.Size(), is, err)
			}
			return mpix.ThreadcommFinish(comm)
		})
	}
	expect.OK(t, group.Wait())
	expect.Is(t, mpix.ThreadcommFinish(world), mpi.ErrComm)
	expect.OK(t, mpix.ThreadcommFree(shared))
}

func iov(t *testing.T, _ mpi.Comm) {
	column := expect.Must(mpi.Committed(mpi.Double.Vector(3, 1, 10)))(t)
	if runs, bytes, err := mpix.TypeIovLen(column, 1000); has(t, err) {
		expect.Equal(t, []int{runs, bytes}, []int{3, 24})
		got, _ := expect.Must2(mpix.TypeIov(column, 1, 5))(t)
		expect.Equal(t, got, []mpix.Iov{{IovBase: 80, IovLen: 8}, {IovBase: 160, IovLen: 8}})
		_, _, err := mpix.TypeIov(column, 0, -1)
		expect.Is(t, err, mpi.ErrCount)
	}
	expect.OK(t, column.Free())
}

func queries(t *testing.T, _ mpi.Comm) {
	if supported, err := mpix.GpuQuerySupport(mpix.GpuSupportZe); has(t, err) {
		expect.Equal(t, supported, false)
	}
	info := expect.Must(mpi.InfoCreate())(t)
	if has(t, mpix.InfoSetHex(info, "bytes", []byte{0x01, 0xab})) {
		value, _ := expect.Must2(info.GetString("bytes"))(t)
		expect.Equal(t, len(value), 4)
	}
	expect.OK(t, info.Free())
	// Open MPI 5 leaves all three strings empty.
	if bound, _, exists, err := mpix.AffinityStr(mpix.AffinityRsrcStringFmt); has(t, err) && bound != "" && !strings.Contains(exists, "core") {
		t.Errorf("got %q for the cores that exist", exists)
	}
}

func attributes(t *testing.T, world mpi.Comm) {
	key, err := mpix.CommCreateKeyvalX(nil, nil)
	if has(t, err) && has(t, mpix.CommSetAttrAsFortran(world, key, 7)) {
		value, found := expect.Must2(mpix.CommGetAttrAsFortran(world, key))(t)
		expect.Equal(t, []any{value, found}, []any{mpi.RawAttr(7), true})
	}
}
