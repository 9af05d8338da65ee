package driver

import (
	"reflect"
	"strings"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/generated/mpit"
	"github.com/mpigen/mpigen/libmpi"
)

// kinds maps the names of handle types to their kinds.
var kinds = map[string]libmpi.Kind{
	"Comm": libmpi.KindComm, "Win": libmpi.KindWin, "File": libmpi.KindFile, "Session": libmpi.KindSession,
	"Group": libmpi.KindGroup, "Datatype": libmpi.KindDatatype, "Op": libmpi.KindOp, "Info": libmpi.KindInfo,
	"Errhandler": libmpi.KindErrhandler, "Request": libmpi.KindRequest, "Message": libmpi.KindMessage,
	"CommKeyval": libmpi.KindCommKeyval, "WinKeyval": libmpi.KindWinKeyval, "TypeKeyval": libmpi.KindTypeKeyval,
	"Enum": libmpi.KindEnum, "CvarHandle": libmpi.KindCvarHandle, "PvarHandle": libmpi.KindPvarHandle,
	"PvarSession": libmpi.KindPvarSession, "EventRegistration": libmpi.KindEventRegistration, "EventInstance": libmpi.KindEventInstance,
}

// An object is a handle with its kind, on its way to being any style's.
type object struct {
	kind libmpi.Kind
	libmpi.Handle
}

// kindOf returns the kind of handle that a parameter holds, points to or lists, or zero.
func (f *fixture) kindOf(name string, t reflect.Type) libmpi.Kind {
	if t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() == reflect.Int && strings.HasSuffix(strings.ToLower(name), "keyval") {
		class, _, _ := strings.Cut(strings.TrimPrefix(f.Name, "MPI_"), "_")
		return max(kinds[class+"Keyval"], libmpi.KindCommKeyval)
	}
	return kinds[t.Name()]
}

// keep turns a new handle into an object that is freed after the call. Where the
// library cannot make one, it is null.
func keep[H libmpi.AnyHandle](f *fixture, h H, _ error) object {
	o := object{kinds[reflect.TypeFor[H]().Name()], libmpi.Handle(h)}
	f.objects = append(f.objects, o)
	return o
}

func made[H libmpi.AnyHandle](h H, err error) func(*fixture) object {
	return func(f *fixture) object { return keep(f, h, err) }
}

// handle makes an object that suits the procedure. If freeable, it is not a predefined one.
func (f *fixture) handle(k libmpi.Kind, freeable bool) object {
	freeable = freeable || f.is("_free$")
	switch {
	case k == libmpi.KindComm:
		return f.communicator()
	case k == libmpi.KindWin:
		return f.window()
	case k == libmpi.KindFile:
		return f.file()
	case k == libmpi.KindRequest:
		return f.request()
	case k == libmpi.KindMessage:
		made(mpi.CommSelf.Isend(mpi.Slice([]int64{1}), 0, 0))(f)
		message, _, err := mpi.CommSelf.Mprobe(0, 0)
		return keep(f, message, err)
	case k == libmpi.KindSession:
		return made(mpi.SessionInit(mpi.InfoNull, mpi.ErrorsReturn))(f)
	case k == libmpi.KindGroup:
		return made(mpi.CommSelf.Group())(f)
	case k == libmpi.KindDatatype && (freeable || f.is("Type_(.*attr|set_name|get_contents)")):
		t := must(mpi.Int64T.Contiguous(1))
		return keep(f, t, t.Commit())
	case k == libmpi.KindDatatype:
		return object{k, libmpi.Handle(mpi.Int64T)}
	case k == libmpi.KindOp && freeable:
		return made(mpi.OpCreate(func(_, _ []int64) {}, true))(f)
	case k == libmpi.KindOp:
		return object{k, libmpi.Handle(mpi.Sum)}
	case k == libmpi.KindInfo:
		info := must(mpi.InfoCreate())
		return keep(f, info, info.Set("name", "value"))
	case k == libmpi.KindErrhandler && freeable:
		return made(mpi.CommCreateErrhandler(func(mpi.Comm, error) {}))(f)
	case k == libmpi.KindErrhandler:
		return object{k, libmpi.Handle(mpi.ErrorsReturn)}
	case k == libmpi.KindCommKeyval:
		return made(mpi.CommCreateKeyval(nil, nil))(f)
	case k == libmpi.KindWinKeyval:
		return made(mpi.WinCreateKeyval(nil, nil))(f)
	case k == libmpi.KindTypeKeyval:
		return made(mpi.TypeCreateKeyval(nil, nil))(f)
	}
	return f.toolHandle(k)
}

func (f *fixture) toolHandle(k libmpi.Kind) object {
	switch k {
	case libmpi.KindCvarHandle:
		handle, _, err := mpit.CvarHandleAlloc(0, nil)
		return keep(f, handle, err)
	case libmpi.KindPvarSession:
		return made(mpit.PvarSessionCreate())(f)
	case libmpi.KindPvarHandle:
		return object{k, libmpi.Handle(mpit.PvarAllHandles)}
	case libmpi.KindEnum:
		for index := range must(mpit.CvarGetNum()) {
			if _, _, _, enum, _, _, _, _ := mpit.CvarGetInfo(index); enum.Valid() {
				return object{k, libmpi.Handle(enum)}
			}
		}
	}
	return object{kind: k}
}

func (f *fixture) communicator() object {
	self := mpi.CommSelf
	switch {
	case f.is("Dist_graph_neighbors"):
		return made(self.DistGraphCreateAdjacent([]int{0}, []int{1}, []int{0}, []int{1}, mpi.InfoNull, false))(f)
	case f.is("Graph(dims)?_(get|neighbors)"):
		return made(self.GraphCreate([]int{1}, []int{0}, false))(f)
	case f.is("Cart|(?i)neighbor"):
		return made(self.CartCreate([]int{1}, []bool{true}, false))(f)
	}
	return made(self.Dup())(f)
}

// window makes one that is in the epoch that the procedure needs.
func (f *fixture) window() object {
	if f.is("Win_(at|de)tach") {
		return made(mpi.CommSelf.WinCreateDynamic(mpi.InfoNull))(f)
	}
	allocate := mpi.CommSelf.WinAllocate
	if f.is("shared_query") {
		allocate = mpi.CommSelf.WinAllocateShared
	}
	_, win, err := allocate(64, 8, mpi.InfoNull)
	check(err)
	switch {
	case f.is("Win_unlock$"):
		check(win.Lock(mpi.LockShared, 0, 0))
	case f.is("Win_(start|complete|wait|test)$"):
		group := mpi.Group(f.handle(libmpi.KindGroup, false).Handle)
		if check(win.Post(group, 0)); !f.is("start") {
			check(win.Start(group, 0))
		}
		if f.is("wait") {
			check(win.Complete())
		}
	case f.is("MPI_(R?(?i:put|get|accumulate|get_accumulate)|Fetch_and_op|Compare_and_swap|Win_(flush.*|sync|unlock_all))$"):
		check(win.LockAll(0))
	}
	return keep(f, win, nil)
}

func (f *fixture) file() object {
	file := must(mpi.CommSelf.FileOpen("file", mpi.ModeCreate|mpi.ModeRdwr|mpi.ModeDeleteOnClose, mpi.InfoNull))
	must(file.WriteAt(0, mpi.Slice(make([]int64, 8))))
	return keep(f, file, nil)
}

func (f *fixture) request() object {
	data := mpi.Slice(make([]int64, 1))
	switch {
	case f.is("Grequest"):
		return made(mpi.GrequestStart(nil, nil, nil))(f)
	case f.is("Start|Request_free"):
		return made(mpi.CommSelf.RecvInit(data, mpi.ProcNull, 0))(f)
	case f.is("Cancel"):
		return made(mpi.CommSelf.Irecv(data, 0, 99))(f)
	}
	return made(mpi.CommSelf.Irecv(data, mpi.ProcNull, 0))(f)
}

// free ends an object in whatever state the call left it. Errors are expected.
func (f *fixture) free(o object) {
	switch h := o.Handle; o.kind {
	case libmpi.KindComm:
		_, _ = mpi.Comm(h).DetachBuffer()
		_ = mpi.Comm(h).Free()
	case libmpi.KindWin:
		win := mpi.Win(h)
		if f.is("c2f|toint") { // C might have opened an epoch, so ending one would not be refused
			_ = win.Free()
		}
		_, _, _ = win.Unlock(0), win.UnlockAll(), win.Complete()
		if f.awaitsStart(win) {
			group := must(win.GetGroup())
			_, _, _ = win.Start(group, 0), win.Complete(), group.Free()
		}
		_, _ = win.Wait(), win.Free()
	case libmpi.KindFile:
		file := mpi.File(h)
		for _, end := range []func() (mpi.Status, error){file.ReadAllEnd, file.ReadAtAllEnd, file.ReadOrderedEnd, file.WriteAllEnd, file.WriteAtAllEnd, file.WriteOrderedEnd} {
			_, _ = end()
		}
		_ = file.Close()
	case libmpi.KindRequest:
		request := mpi.Request(h)
		if f.completes() && request.Start() == nil {
			_, _ = request.Wait()
		}
		if done, _, err := request.Test(); !done && err == nil {
			_, _ = request.GrequestComplete(), request.Cancel()
			_, _ = request.Wait()
		}
		_ = request.Free()
	case libmpi.KindMessage:
		_, _ = mpi.Message(h).Mrecv(mpi.Slice(make([]int64, 1)))
	case libmpi.KindSession:
		_ = mpi.Session(h).Finalize()
	default:
		if typed := o.typed(); typed != nil {
			_ = typed.Free()
		}
	}
}

// completes reports whether a persistent request of the procedure's completes once started. Partitions
// need more calls, and on one rank MPICH 4.0 may never complete a collective, in C too.
func (f *fixture) completes() bool {
	return !f.is("MPI_P(send|recv)") && (f.is("(?i)send|recv") || !matches(`MPICH Version:\s*4\.0`, must(mpi.GetLibraryVersion())))
}

// awaitsStart reports whether the window is exposed, and no access is about to end that.
func (f *fixture) awaitsStart(win mpi.Win) bool {
	for range 100 {
		if done, err := win.Test(); done || err != nil {
			return false
		}
	}
	return true
}

func (o object) typed() interface{ Free() error } {
	h := o.Handle
	return map[libmpi.Kind]interface{ Free() error }{
		libmpi.KindGroup: mpi.Group(h), libmpi.KindDatatype: mpi.Datatype(h), libmpi.KindOp: mpi.Op(h), libmpi.KindInfo: mpi.Info(h),
		libmpi.KindErrhandler: mpi.Errhandler(h), libmpi.KindCommKeyval: mpi.CommKeyval(h), libmpi.KindWinKeyval: mpi.WinKeyval(h),
		libmpi.KindTypeKeyval: mpi.TypeKeyval(h), libmpi.KindCvarHandle: mpit.CvarHandle(h), libmpi.KindPvarSession: mpit.PvarSession(h),
	}[o.kind]
}
