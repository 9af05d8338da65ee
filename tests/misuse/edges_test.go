package misuse

import (
	"path/filepath"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/workaround"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

// These are the right answers to calls on which some library crashes or hangs.
func TestEdges(t *testing.T) {
	mpitest.Run(t, 2, func(t *testing.T, world mpi.Comm) {
		for _, test := range []struct {
			name string
			run  func(*testing.T, mpi.Comm)
		}{
			{"epochs", epochs}, {"reads past the end", readsPastTheEnd}, {"pairs in a file", pairsInAFile},
			{"status of a file request", statusOfAFileRequest}, {"idle collective", idleCollective}, {"own block", ownBlock}, {"port", port},
		} {
			t.Run(test.name, func(t *testing.T) { test.run(t, world) })
		}
	})
}

func epochs(t *testing.T, world mpi.Comm) {
	_, win := expect.Must2(world.WinAllocate(16, 8, mpi.InfoNull))(t)
	put := func(target int) error { return win.Put(mpi.Slice([]int{1}), target, world.Rank(), 1, mpi.Int64T) }
	for _, err := range []error{put(0), win.Unlock(0), win.UnlockAll(), win.Flush(0), win.FlushAll(), win.Complete(), win.Wait()} {
		expect.Is(t, err, mpi.ErrRmaSync)
	}
	expect.OK(t, win.Lock(mpi.LockShared, 0, 0))
	for _, err := range []error{put(1), win.Lock(mpi.LockShared, 0, 0), win.LockAll(0), win.Flush(1), win.Fence(0), win.Free()} {
		expect.Is(t, err, mpi.ErrRmaSync)
	}
	expect.Is(t, win.Accumulate(mpi.Slice([]int{1}), 0, 0, 1, mpi.Int64T, mpi.NoOp), mpi.ErrOp)
	expect.OK(t, put(0))
	expect.OK(t, win.Unlock(0))
	expect.OK(t, win.Free())
}

func ownFile(t *testing.T) mpi.File {
	file := expect.Must(mpi.CommSelf.FileOpen(filepath.Join(t.TempDir(), "data"), mpi.ModeCreate|mpi.ModeRdwr, mpi.InfoNull))(t)
	t.Cleanup(func() { expect.OK(t, file.Close()) })
	return file
}

func readsPastTheEnd(t *testing.T, _ mpi.Comm) {
	file := ownFile(t)
	expect.Must(file.WriteAt(0, mpi.Slice([]int32{1, 2, 3})))(t)
	expect.OK(t, file.SetView(4, mpi.Int32T, mpi.Int32T, "native", mpi.InfoNull))
	for offset, want := range map[int64][]int32{0: {2, 3, 0, 0}, 1: {3, 0, 0, 0}, 2: {0, 0, 0, 0}, 1000: {0, 0, 0, 0}} {
		got := make([]int32, 4)
		expect.Must(expect.Must(file.IreadAt(offset, mpi.Slice(got)))(t).Wait())(t)
		expect.Equal(t, got, want)
	}
	got := make([]int32, 4)
	expect.Must(expect.Must(file.Iread(mpi.Slice(got)))(t).Wait())(t)
	expect.Equal(t, got, []int32{2, 3, 0, 0})
}

func pairsInAFile(t *testing.T, _ mpi.Comm) {
	type reading struct {
		Value  float64
		Sensor int32
	}
	file, want, got := ownFile(t), []reading{{0.5, 1}, {1.5, 2}}, make([]reading, 2)
	expect.Must(expect.Must(file.IwriteAtAll(0, mpi.Slice(want)))(t).Wait())(t)
	expect.Equal(t, expect.Must(file.GetSize())(t), 24)
	expect.Must(file.ReadAt(0, mpi.Slice(got)))(t)
	expect.Equal(t, got, want)
}

func statusOfAFileRequest(t *testing.T, _ mpi.Comm) {
	request := expect.Must(ownFile(t).IwriteAt(0, mpi.Slice(make([]int32, 5))))(t)
	for done := false; !done; {
		done, _ = expect.Must2(request.GetStatus())(t)
	}
	expect.Equal(t, expect.Must(mpi.CountOf[int32](expect.Must(request.Wait())(t)))(t), 5)
}

func port(t *testing.T, _ mpi.Comm) {
	expect.SkipOn(t, workaround.NoPortsOverUCX)
	expect.OK(t, mpi.ClosePort(expect.MustIfSupported(mpi.OpenPort(mpi.InfoNull))(t)))
}

func idleCollective(t *testing.T, world mpi.Comm) {
	request := expect.MustIfSupported(world.BarrierInit(mpi.InfoNull))(t)
	done, _ := expect.Must2(request.Test())(t)
	expect.Equal(t, done, true)
	expect.OK(t, request.Start())
	expect.Must(request.Wait())(t)
	expect.OK(t, request.Free())
}

func ownBlock(t *testing.T, _ mpi.Comm) {
	expect.Is(t, mpi.CommSelf.Alltoallv(mpi.Slice([]int{1}), []int{0}, nil, mpi.Slice([]int{0}), []int{1}, nil), mpi.ErrBuffer)
	expect.Is(t, mpi.CommSelf.Scatter(mpi.Slice([]byte{1, 2, 3}), mpi.Slice([]int{0}), 0), mpi.ErrBuffer)
}
