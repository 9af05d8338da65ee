package objects

import (
	"errors"
	"fmt"
	"runtime"
	"testing"
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/identity"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/dl"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

// peer is the code of testdata/peer.c.
type peer struct{ dl.Object }

func newPeer(t *testing.T, lib mpitest.Library) (peer, mpitest.Job) {
	path, job := fixture(2, func() string { return lib.C(t).Build(t, "-shared", "-fPIC", "testdata/peer.c") })
	return peer{dl.Object(path)}, job
}

func TestFatalHandlerEndsTheJobForAnErrorOfC(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		c, job := newPeer(t, lib)
		result := lib.Call(t, job, func() {
			expect.OK(t, errors.Join(mpi.Init(), mpi.CommWorld.SetErrhandler(mpi.ErrorsAreFatal)))
			c.Call("bad_send", c.Call("dup_comm", c.Call("world")))
			expect.OK(t, mpi.Finalize())
		})
		contains(t, result.Output, "a call from C or Fortran")
		expect.Equal(t, result.ExitCode != 0, true)
	})
}

func TestHandlesInC(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		c, job := newPeer(t, lib)
		lib.Run(t, job, func(t *testing.T, world mpi.Comm) {
			expect.Must(mpi.TypeOf[[3]int8]())(t) // it lasts, so it is made before the census
			all(check{"to C", c.toC}, check{"from C", c.fromC}, check{"session", c.session},
				check{"errors of C", c.errorsOfC}, check{"handler of C", c.handlerOfC})(t, world)
			// The keys that C knows keep their callbacks to the end.
			t.Run("attributes", func(t *testing.T) { c.attributes(t, world) })
		})
	})
}

type exportable interface{ ToC() (uintptr, error) }

// with calls a C function of a handle.
func (c peer) with(t *testing.T, function string, h exportable, more ...uintptr) int {
	t.Helper()
	return int(c.Call(function, append([]uintptr{expect.Must(h.ToC())(t)}, more...)...))
}

// pending leaves a message of one int for this rank on CommSelf.
func pending(t *testing.T, value int32) {
	request := expect.Must(mpi.CommSelf.Isend(mpi.Ptr(&value), 0, 0))(t)
	t.Cleanup(func() { expect.Must(request.Wait())(t) })
}

func (c peer) toC(t *testing.T, world mpi.Comm) {
	expect.Equal(t, c.with(t, "comm_size", scoped(world.Dup())(t)), 2)
	expect.Equal(t, c.with(t, "is_null", mpi.Comm{}), 1)
	expect.Equal(t, c.with(t, "group_size", scoped(mpi.CommSelf.Group())(t)), 1)
	expect.Equal(t, c.with(t, "type_size", expect.Must(mpi.TypeOf[int16]())(t)), 2)
	expect.Equal(t, c.with(t, "type_size", scoped(mpi.Double.Contiguous(3))(t)), 24)
	expect.Equal(t, c.with(t, "info_keys", newInfo(t, "a", "1", "b", "2")), 2)
	expect.Equal(t, c.with(t, "window_size", scoped(plainWindow(world))(t)), 16)
	expect.Equal(t, c.with(t, "apply", mpi.Prod, 6, 7), 42)
	file := scratchFile(t, world)
	expect.OK(t, errors.Join(file.SetSize(11), world.Barrier()))
	expect.Equal(t, c.with(t, "file_size", file), 11)

	request := expect.Must(mpi.CommSelf.Irecv(mpi.Buffer{}, 0, 5))(t)
	expect.Equal(t, c.with(t, "is_complete", request), 0)
	expect.OK(t, mpi.CommSelf.Send(mpi.Buffer{}, 0, 5))
	expect.Equal(t, c.with(t, "is_complete", request), 1)
	expect.Must(request.Wait())(t)
	pending(t, 17)
	message, _ := expect.Must2(mpi.CommSelf.Mprobe(0, 0))(t)
	expect.Equal(t, c.with(t, "receive", message), 17)

	freed := expect.Must(world.Dup())(t)
	expect.OK(t, freed.Free())
	expect.Is(t, failure(freed.ToC()), mpi.ErrComm)
	expect.Is(t, failure(mpi.ErrorsPanic.ToC()), mpi.ErrErrhandler)
}

func (c peer) fromC(t *testing.T, world mpi.Comm) {
	expect.Equal(t, expect.Must(mpi.CommFromC(c.Call("world")))(t) == world, true)
	comm := scoped(mpi.CommFromC(c.Call("dup_comm", c.Call("world"))))(t)
	expect.Equal(t, comm.Rank(), world.Rank())
	expect.Is(t, truncate(comm), mpi.ErrTruncate)
	expect.Is(t, failure(mpi.CommFromC(0)), mpi.ErrComm)
	expect.Equal(t, scoped(mpi.GroupFromC(c.Call("new_group")))(t).Size(), 2)
	expect.Equal(t, entries(t, scoped(mpi.InfoFromC(c.Call("new_info")))(t)), map[string]string{"from": "C"})

	triple, ints := scoped(mpi.DatatypeFromC(c.Call("new_type")))(t), []int32{0, 0, int32(world.Rank())}
	expect.OK(t, comm.Bcast(mpi.SliceAs(ints, 1, triple), 1))
	expect.Equal(t, ints, []int32{0, 0, 1})
	expect.Is(t, comm.Bcast(mpi.SliceAs(ints, 2, triple), 1), mpi.ErrBuffer)
	difference := int64(10 * (world.Rank() + 1))
	expect.OK(t, comm.Allreduce(mpi.InPlace, mpi.Ptr(&difference), scoped(mpi.OpFromC(c.Call("new_op")))(t)))
	expect.Equal(t, difference, 10)

	// The window's handler is fatal for C, and returns to Go.
	win := scoped(mpi.WinFromC(c.Call("new_window")))(t)
	holds(t, win, mpi.WinSize, 24)
	expect.Is(t, win.Unlock(0), mpi.ErrRmaSync)

	var pinner runtime.Pinner
	defer pinner.Unpin()
	path := &append([]byte(pathFor(t)), 0)[0]
	pinner.Pin(path)
	file := expect.Must(mpi.FileFromC(c.Call("open_file", uintptr(unsafe.Pointer(path)))))(t)
	expect.Equal(t, expect.Must(file.GetAmode())(t), mpi.ModeCreate|mpi.ModeWronly)
	expect.OK(t, file.Close())

	request := expect.Must(mpi.RequestFromC(c.Call("post_receive")))(t)
	pending(t, 23)
	expect.Must(request.Wait())(t)
	expect.Equal(t, c.Call("received"), 23)
	pending(t, 29)
	var got int32
	expect.Must(expect.Must(mpi.MessageFromC(c.Call("probe")))(t).Mrecv(mpi.Ptr(&got)))(t)
	expect.Equal(t, got, 29)
}

func (c peer) session(t *testing.T, _ mpi.Comm) {
	derived := expect.Must(mpi.TypeOf[[3]int8]())(t) // which the end of the last session would free
	ours, theirs := expect.MustIfSupported(mpi.SessionInit(mpi.Info{}, mpi.Errhandler{}))(t), expect.Must(mpi.SessionFromC(c.Call("new_session")))(t)
	expect.Equal(t, c.with(t, "psets", ours), expect.Must(theirs.GetNumPsets(mpi.Info{}))(t))
	expect.OK(t, errors.Join(ours.Finalize(), theirs.Finalize()))
	expect.Equal(t, c.with(t, "type_size", derived), 3)
}

func (c peer) errorsOfC(t *testing.T, world mpi.Comm) {
	comm := scoped(world.Dup())(t)
	expect.Equal(t, c.with(t, "bad_send", comm) != 0, true)
	l := watch(t, comm, mpi.CommCreateErrhandler)
	c.with(t, "bad_send", comm)
	l.saw(t, comm, mpi.ErrRank)

	// C's own duplicate inherits the closure. MPICH cannot say so until Go knows of the duplicate.
	dup := uintptr(c.with(t, "dup_comm", comm))
	c.Call("bad_send", dup)
	if expect.From(identity.OpenMPI) {
		l.saw(t, l.objects[0], mpi.ErrRank)
	}
	c.Call("free_comm", dup)
	for _, fail := range []func(mpi.Comm) error{truncate,
		func(known mpi.Comm) error { return known.Send(mpi.Buffer{}, 99, 0) },
		func(known mpi.Comm) error { c.with(t, "bad_send", known); return mpi.ErrRank },
	} {
		known := scoped(mpi.CommFromC(uintptr(c.with(t, "dup_comm", comm))))(t)
		l.saw(t, known, fail(known))
	}

	win, file := scoped(plainWindow(world))(t), scratchFile(t, world)
	ofWin, ofFile := watch(t, win, mpi.WinCreateErrhandler), watch(t, file, mpi.FileCreateErrhandler)
	c.with(t, "bad_unlock", win)
	ofWin.saw(t, win, mpi.ErrRmaSync)
	c.with(t, "bad_view", file)
	ofFile.saw(t, file, mpi.ErrUnsupportedDatarep)

	var installed log[mpi.Comm]
	other := scoped(world.Dup())(t)
	c.with(t, "set_handler", other, expect.Must(scoped(mpi.CommCreateErrhandler(installed.add))(t).ToC())(t))
	if c.with(t, "bad_send", other); expect.From(identity.OpenMPI) {
		installed.saw(t, other, mpi.ErrRank)
	}
}

func (c peer) handlerOfC(t *testing.T, world mpi.Comm) {
	comm := scoped(world.Dup())(t)
	expect.OK(t, comm.SetErrhandler(scoped(mpi.ErrhandlerFromC(c.Call("new_handler")))(t)))
	expect.Is(t, comm.Send(mpi.Buffer{}, 99, 0), mpi.ErrRank)
	expect.Equal(t, c.Call("errors_seen"), 1)
	_ = truncate(comm) // MPICH 5 reports success, and only the handler knows better
	expect.Equal(t, c.Call("errors_seen"), 2)
}

func (c peer) attributes(t *testing.T, world mpi.Comm) {
	sharedAttributes(t, c, "comm", scoped(world.Dup())(t), mpi.CommCreateKeyval, mpi.CommKeyvalFromC)
	sharedAttributes(t, c, "win", scoped(plainWindow(world))(t), mpi.WinCreateKeyval, mpi.WinKeyvalFromC)
	sharedAttributes(t, c, "type", scoped(mpi.Int.Dup())(t), mpi.TypeCreateKeyval, mpi.TypeKeyvalFromC)

	// The callbacks serve a communicator that only C knows, and outlive their key.
	var deleted []any
	key := expect.Must(mpi.CommCreateKeyval(
		func(mpi.Comm, mpi.CommKeyval, any) (any, bool, error) { return "copy", true, nil },
		func(of mpi.Comm, _ mpi.CommKeyval, value any) error {
			deleted = append(deleted, value, of.Size())
			return nil
		}))(t)
	first := c.Call("dup_comm", c.Call("world"))
	c.Call("set_comm", first, expect.Must(key.ToC())(t), 5)
	expect.OK(t, key.Free())
	second := c.Call("dup_comm", first)
	c.Call("free_comm", first)
	c.Call("free_comm", second)
	expect.Equal(t, deleted, []any{mpi.RawAttr(5), 2, "copy", 2})
}

func sharedAttributes[H interface {
	holder[K]
	exportable
}, K interface {
	handle
	exportable
}](t *testing.T, c peer, kind string, object H,
	newKey func(func(H, K, any) (any, bool, error), func(H, K, any) error) (K, error), fromC func(uintptr) (K, error),
) {
	ours, theirs := scoped(newKey(nil, nil))(t), scoped(fromC(c.Call("new_"+kind+"_key")))(t)
	expect.Is(t, object.SetAttr(theirs, "a Go value"), mpi.ErrKeyval)
	expect.OK(t, object.SetAttr(ours, "a Go value"))
	token := c.with(t, "get_"+kind, object, expect.Must(ours.ToC())(t))
	for _, key := range []K{theirs, ours} {
		raw := expect.Must(key.ToC())(t)
		expect.Equal(t, expect.Must(fromC(raw))(t) == key, true)
		for _, word := range []int{token, 0, 1, 2, -1} {
			c.with(t, "set_"+kind, object, raw, uintptr(word))
			holds(t, object, key, mpi.RawAttr(word))
		}
		expect.OK(t, object.SetAttr(key, mpi.RawAttr(1<<40)))
		expect.Equal(t, c.with(t, "get_"+kind, object, raw), 1<<40)
	}
}

func TestHandlesPrint(t *testing.T) {
	expect.Equal(t, fmt.Sprint(mpi.CommWorld, mpi.Double, mpi.Win{}, mpi.ErrorsPanic, mpi.Status{Source: 1, Tag: 2}),
		"MPI_COMM_WORLD MPI_DOUBLE MPI_WIN_NULL ErrorsPanic {Source:1 Tag:2 Error:MPI_SUCCESS}")
	mpitest.Run(t, 1, func(t *testing.T, world mpi.Comm) {
		comm := expect.Must(world.Dup())(t)
		before := comm.String()
		contains(t, before, "communicator 0x")
		expect.OK(t, comm.Free())
		expect.Equal(t, comm.String(), "freed "+before)
	})
}
