package objects

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

func TestErrors(t *testing.T) {
	comms := raiser[mpi.Comm]{mpi.CommCreateErrhandler,
		func(t *testing.T, world mpi.Comm) mpi.Comm { return scoped(world.Dup())(t) },
		truncate, func(comm mpi.Comm) error { return comm.Send(mpi.Buffer{}, 99, 0) }}
	windows := raiser[mpi.Win]{mpi.WinCreateErrhandler,
		func(t *testing.T, world mpi.Comm) mpi.Win { return scoped(plainWindow(world))(t) },
		func(win mpi.Win) error { return win.Unlock(0) }, func(win mpi.Win) error { return win.Flush(99) }}
	files := raiser[mpi.File]{mpi.FileCreateErrhandler, scratchFile,
		func(file mpi.File) error { return file.SetView(0, mpi.Byte, mpi.Byte, "unheard of", mpi.Info{}) },
		func(file mpi.File) error { return file.SetSize(-1) }}
	sessions := raiser[mpi.Session]{mpi.SessionCreateErrhandler,
		func(t *testing.T, _ mpi.Comm) mpi.Session { return newSession(t) },
		func(s mpi.Session) error { return failure(s.GroupFromSessionPset("mpi://nowhere")) },
		func(s mpi.Session) error { return failure(s.GetNthPset(mpi.Info{}, -1)) }}
	mpitest.Run(t, 2, all(
		check{"comm", comms.test}, check{"window", windows.test}, check{"file", files.test}, check{"session", sessions.test},
		check{"inheritance", handlerInheritance},
		check{"no object", errorsWithoutObject},
		check{"no file", errorsWithoutFile},
		check{"request", errorOfRequest},
		check{"wrong kind", handlerOfWrongKind},
		check{"classes", predefinedClasses},
		check{"added codes", addedCodes},
	))
}

// truncate makes the library itself fail, with ErrTruncate.
func truncate(comm mpi.Comm) error {
	if comm.Rank()%2 == 0 {
		_ = comm.Send(mpi.Slice([]int32{1, 2}), comm.Rank()^1, 0)
		return failure(comm.Recv(mpi.Ptr(new(int32)), comm.Rank()^1, 0))
	}
	defer comm.Send(mpi.Slice([]int32{1, 2}), comm.Rank()^1, 0) //nolint:errcheck // The peer's receive shows the outcome.
	return failure(comm.Recv(mpi.Ptr(new(int32)), comm.Rank()^1, 0))
}

type handled interface {
	comparable
	SetErrhandler(mpi.Errhandler) error
	GetErrhandler() (mpi.Errhandler, error)
	CallErrhandler(mpi.ErrorCode) error
}

// A raiser is a kind of object that has an error handler, with two ways to fail.
type raiser[H handled] struct {
	newHandler      func(func(H, error)) (mpi.Errhandler, error)
	newObject       func(*testing.T, mpi.Comm) H
	inLibrary, inGo func(H) error
}

// A log records the calls of a handler.
type log[H comparable] struct {
	objects []H
	errs    []error
}

func (l *log[H]) add(object H, err error) {
	l.objects, l.errs = append(l.objects, object), append(l.errs, err)
}

// saw checks that the handler has run once since the last check.
func (l *log[H]) saw(t *testing.T, object H, err error) {
	t.Helper()
	if err == nil || len(l.errs) != 1 || l.objects[0] != object || !errors.Is(l.errs[0], err) {
		t.Errorf("the handler saw %v on %v, want %v on %v", l.errs, l.objects, err, object)
	}
	*l = log[H]{}
}

// watch gives an object a handler that only it refers to, until the test ends.
func watch[H handled](t *testing.T, object H, create func(func(H, error)) (mpi.Errhandler, error)) *log[H] {
	t.Helper()
	l := new(log[H])
	handler := expect.Must(create(l.add))(t)
	expect.OK(t, object.SetErrhandler(handler))
	expect.OK(t, handler.Free())
	t.Cleanup(func() {
		expect.Equal(t, l.errs, nil)
		expect.OK(t, object.SetErrhandler(mpi.ErrorsReturn))
	})
	return l
}

func (r raiser[H]) test(t *testing.T, world mpi.Comm) {
	object := r.newObject(t, world)
	expect.Equal(t, scoped(object.GetErrhandler())(t), mpi.ErrorsReturn)
	expect.Equal(t, r.inLibrary(object) != nil, true)
	expect.OK(t, object.CallErrhandler(mpi.ErrOther))
	expect.Is(t, failure(r.newHandler(nil)), mpi.ErrArg)
	expect.Is(t, object.SetErrhandler(mpi.Errhandler{}), mpi.ErrErrhandler)

	l := watch(t, object, r.newHandler)
	collect()
	l.saw(t, object, r.inLibrary(object))
	l.saw(t, object, r.inGo(object))
	expect.OK(t, object.CallErrhandler(mpi.ErrNoSpace))
	l.saw(t, object, mpi.ErrNoSpace)

	saved := expect.Must(object.GetErrhandler())(t)
	for _, predefined := range []mpi.Errhandler{mpi.ErrorsAreFatal, mpi.ErrorsAbort, mpi.ErrorsPanic} {
		expect.OK(t, object.SetErrhandler(predefined))
		expect.Equal(t, scoped(object.GetErrhandler())(t), predefined)
	}
	for _, fail := range []func(H) error{r.inLibrary, r.inGo} {
		err, _ := panicOf(func() { _ = fail(object) }).(*mpi.Error)
		expect.Equal(t, err != nil && strings.HasPrefix(err.Procedure, "MPI_"), true)
	}
	expect.OK(t, object.SetErrhandler(saved))
	expect.OK(t, saved.Free())
	expect.Is(t, saved.Free(), mpi.ErrErrhandler)
	l.saw(t, object, r.inLibrary(object))

	expect.OK(t, object.SetErrhandler(scoped(r.newHandler(func(H, error) { panic("in a handler") }))(t)))
	expect.Equal(t, panicOf(func() { _ = r.inLibrary(object) }), "in a handler")
}

func handlerInheritance(t *testing.T, world mpi.Comm) {
	parent := scoped(world.Dup())(t)
	l := watch(t, parent, mpi.CommCreateErrhandler)
	late, request := expect.Must2(parent.Idup())(t)
	expect.Must(request.Wait())(t)
	for _, child := range []mpi.Comm{scoped(parent.Dup())(t), scoped(parent.Split(0, 0))(t), scoped(late, nil)(t),
		scoped(parent.CreateGroup(scoped(parent.Group())(t), 0))(t)} {
		l.saw(t, child, truncate(child))
	}
	// Windows and files do not take their communicator's.
	expect.Is(t, scoped(plainWindow(parent))(t).Unlock(0), mpi.ErrRmaSync)
	expect.Is(t, scratchFile(t, parent).SetSize(-1), mpi.ErrArg)
	l.saw(t, parent, failure2(parent.WinAllocate(-1, 1, mpi.Info{})))
}

func errorsWithoutObject(t *testing.T, world mpi.Comm) {
	watch(t, world, mpi.CommCreateErrhandler)
	l := watch(t, mpi.CommSelf, mpi.CommCreateErrhandler)
	freed := expect.Must(world.Dup())(t)
	expect.OK(t, freed.Free())
	for _, fail := range []func() error{
		func() error { return failure(mpi.TypeMatchSize(mpi.TypeclassInteger, 3)) },
		func() error { return failure(mpi.Int.Contiguous(-1)) },
		func() error { return newInfo(t).Delete("absent") },
		mpi.Comm{}.Barrier, freed.Barrier, mpi.Win{}.Sync,
	} {
		l.saw(t, mpi.CommSelf, fail())
	}
}

func errorsWithoutFile(t *testing.T, world mpi.Comm) {
	watch(t, world, mpi.CommCreateErrhandler)
	var null mpi.File
	expect.Equal(t, scoped(null.GetErrhandler())(t), mpi.ErrorsReturn)
	l := watch(t, null, mpi.FileCreateErrhandler)
	absent := filepath.Join(mpitest.SharedDir(t), "absent")
	l.saw(t, null, failure(world.FileOpen(absent, mpi.ModeRdonly, mpi.Info{})))
	l.saw(t, null, failure(world.FileOpen("", mpi.ModeRdonly, mpi.Info{})))
	l.saw(t, null, mpi.FileDelete(absent, mpi.Info{}))
	l.saw(t, null, null.Sync())
	file := scratchFile(t, world)
	l.saw(t, file, file.SetSize(-1))
}

func errorOfRequest(t *testing.T, world mpi.Comm) {
	comm := scoped(world.Dup())(t)
	l := watch(t, comm, mpi.CommCreateErrhandler)
	request := expect.Must(comm.Irecv(mpi.Ptr(new(int32)), comm.Rank()^1, 0))(t)
	expect.OK(t, comm.Send(mpi.Slice([]int32{1, 2}), comm.Rank()^1, 0))
	expect.Is(t, failure(request.Wait()), mpi.ErrTruncate)
	l.saw(t, comm, mpi.ErrTruncate)
}

func handlerOfWrongKind(t *testing.T, world mpi.Comm) {
	expect.Is(t, world.SetErrhandler(scoped(mpi.WinCreateErrhandler(func(mpi.Win, error) {}))(t)), mpi.ErrErrhandler)
}

func predefinedClasses(t *testing.T, world mpi.Comm) {
	for class := mpi.Success; class <= mpi.ErrAbi; class++ {
		expect.Equal(t, expect.Must(mpi.ErrorClass(class))(t), class)
		expect.Equal(t, expect.Must(mpi.ErrorString(class))(t) != "", true)
	}
	contains(t, strings.ToLower(expect.Must(mpi.ErrorString(mpi.ErrRank))(t)), "invalid rank")
	expect.Is(t, failure(mpi.ErrorClass(-1)), mpi.ErrArg)
	expect.Is(t, failure(mpi.ErrorString(1<<40)), mpi.ErrArg)

	err, _ := errors.AsType[*mpi.Error](truncate(world))
	expect.Equal(t, []any{err.Procedure, err.Class}, []any{"MPI_Recv", mpi.ErrTruncate})
	expect.Equal(t, expect.Must(mpi.ErrorClass(err.Code))(t), mpi.ErrTruncate)
	contains(t, err.Error(), "truncated")
}

func addedCodes(t *testing.T, world mpi.Comm) {
	class := expect.Must(mpi.AddErrorClass())(t)
	code := expect.Must(mpi.AddErrorCode(class))(t)
	expect.Equal(t, class > mpi.ErrLastcode && code > mpi.ErrLastcode && class != code, true)
	last, _ := expect.Must2(world.GetAttr(mpi.Lastusedcode))(t)
	expect.Equal(t, last.(mpi.ErrorCode) >= class, true)
	expect.Equal(t, expect.Must(mpi.ErrorClass(code))(t), class)
	expect.Equal(t, expect.Must(mpi.ErrorClass(class))(t), class)
	expect.Equal(t, expect.Must(mpi.ErrorString(code))(t), "")
	expect.OK(t, mpi.AddErrorString(code, "the mesh is tangled"))
	expect.Equal(t, expect.Must(mpi.ErrorString(code))(t), "the mesh is tangled")
	expect.Is(t, mpi.AddErrorString(code, strings.Repeat("x", 2000)), mpi.ErrArg)
	expect.Is(t, mpi.AddErrorString(mpi.ErrRank, "predefined"), mpi.ErrArg)
	expect.Equal(t, expect.Must(mpi.ErrorClass(expect.Must(mpi.AddErrorCode(mpi.ErrIo))(t)))(t), mpi.ErrIo)

	comm := scoped(world.Dup())(t)
	l := watch(t, comm, mpi.CommCreateErrhandler)
	expect.OK(t, comm.CallErrhandler(code))
	contains(t, fmt.Sprint(l.errs), "the mesh is tangled")
	l.saw(t, comm, class)

	// A callback's code keeps its class.
	outcome := error(code)
	key := scoped(mpi.CommCreateKeyval(nil, func(mpi.Comm, mpi.CommKeyval, any) error { return outcome }))(t)
	expect.OK(t, world.SetAttr(key, 0))
	expect.Is(t, world.DeleteAttr(key), class)
	outcome = nil
	expect.OK(t, world.DeleteAttr(key))

	if has(t, "MPI_Remove_error_string", mpi.RemoveErrorString(code)) {
		expect.Equal(t, expect.Must(mpi.ErrorString(code))(t), "")
	}
	has(t, "MPI_Remove_error_code", mpi.RemoveErrorCode(code))
	if has(t, "MPI_Remove_error_class", mpi.RemoveErrorClass(class)) {
		expect.Equal(t, mpi.RemoveErrorClass(class) != nil, true)
	}
}

func TestHandlersThatEndTheJob(t *testing.T) {
	for name, c := range map[string]struct {
		handler mpi.Errhandler
		fail    func(mpi.Comm) error
		cause   string
	}{
		"fatal": {mpi.ErrorsAreFatal, func(world mpi.Comm) error { return failure(world.Recv(mpi.Ptr(new(0)), 0, 0)) }, "rank 1: MPI_Recv"},
		"abort": {mpi.ErrorsAbort, func(world mpi.Comm) error { return world.Send(mpi.Buffer{}, 99, 0) }, "rank 1: MPI_Send"},
	} {
		t.Run(name, func(t *testing.T) {
			mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
				result := lib.Call(t, mpitest.Job{Ranks: 2}, func() {
					expect.OK(t, mpi.Init())
					world := mpi.CommWorld
					expect.OK(t, world.SetErrhandler(c.handler))
					if world.Rank() == 0 {
						expect.OK(t, world.Send(mpi.Slice([]int{1, 2}), 1, 0))
						_ = world.Barrier()
					} else {
						fmt.Println("survived", c.fail(world))
					}
				})
				contains(t, result.Output, c.cause)
				expect.Equal(t, result.ExitCode != 0 && !strings.Contains(result.Output, "survived"), true)
			})
		})
	}
}
