package libmpi

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi/errs"
)

// A Kind is a type of MPI object. Its value is an index, and the order means nothing.
type Kind uint8

// The kinds of the standard. [NewKind] adds others.
const (
	KindComm Kind = iota + 1
	KindWin
	KindFile
	KindSession
	KindGroup
	KindDatatype
	KindOp
	KindInfo
	KindErrhandler
	KindRequest
	KindMessage
	KindCommKeyval
	KindWinKeyval
	KindTypeKeyval
	KindEnum
	KindCvarHandle
	KindPvarHandle
	KindPvarSession
	KindEventRegistration
	KindEventInstance
)

// MaxKinds bounds the number of kinds, vendors' included.
const MaxKinds Kind = 128

// A KindSpec describes a vendor's type of handle.
type KindSpec struct {
	// Name is the Go type, and Noun is what messages call an object.
	Name, Noun string
	// Class is the error for a bad handle.
	Class errs.Code
	// Width is the size of a handle in bytes, or zero if it is that of the library's communicators.
	Width int
	// Null gives the null handle, and is called once the library is loaded. Nil stands for zero.
	Null func() uintptr
}

// Hooks are what a package does for the objects of a kind. Any of them may be nil.
type Hooks struct {
	// New allocates the package's own struct, which starts with the core's for that kind.
	// The predefined objects are older than any hook, and have only the core's.
	New func() *Object
	// Describe asks the library for what the checks need to know of an object.
	Describe func(*Object) error
	// Made hears of an object that a call of the program's has made.
	Made func(*Call, *Object)
	// Export hears that C or Fortran code is given an object that is not predefined.
	Export func(*Object)
	// Discard drops what Go kept for an object that the library no longer has.
	Discard func(*Object)
}

// traits say how the core treats the objects of a kind.
type traits uint8

const (
	// hasRanks says that they are scopes, and hasHandler that these have an error handler.
	hasRanks traits = 1 << iota
	hasHandler
	// hasOwner says that they are requests, whose errors go to the object that they were made on.
	hasOwner
	// isKey says that they are attribute keys, which are integers in C too.
	isKey
	// outlivesSession says that they may be made before the next session, and so stay when one ends.
	outlivesSession
	// ofTools says that they last as long as the tools interface.
	ofTools
	// freesPredefined says that procedures return the predefined ones as if they were new, so programs free them.
	freesPredefined
)

type kindInfo struct {
	// name is the Go type.
	name, noun string
	class      errs.Code
	width      int
	traits     traits
	// fallback is the object whose handler gets the error of a bad handle, if not MPI_COMM_SELF.
	fallback *Object
	hooks    Hooks
	// beforeFree hear that the program is about to free an object.
	beforeFree []func(*Object)

	// null and narrow are known once the library is loaded.
	findNull func() uintptr
	null     uintptr
	narrow   bool
}

// Allocate is the New hook for a struct that starts with an Object.
func Allocate[T any]() *Object { return (*Object)(unsafe.Pointer(new(T))) }

var kinds = [MaxKinds]kindInfo{
	KindComm:              {name: "Comm", noun: "communicator", class: errs.ErrComm, traits: hasRanks | hasHandler, hooks: Hooks{New: Allocate[Comm]}},
	KindWin:               {name: "Win", noun: "window", class: errs.ErrWin, traits: hasRanks | hasHandler, hooks: Hooks{New: Allocate[Scope]}},
	KindFile:              {name: "File", noun: "file", class: errs.ErrFile, width: 8, traits: hasRanks | hasHandler, hooks: Hooks{New: Allocate[Scope]}, fallback: &nullFile.Object},
	KindSession:           {name: "Session", noun: "session", class: errs.ErrSession, traits: hasRanks | hasHandler, hooks: Hooks{New: Allocate[Scope]}},
	KindGroup:             {name: "Group", noun: "group", class: errs.ErrGroup, traits: hasRanks | freesPredefined, hooks: Hooks{New: Allocate[Scope]}},
	KindDatatype:          {name: "Datatype", noun: "datatype", class: errs.ErrType, hooks: Hooks{New: Allocate[Datatype]}},
	KindOp:                {name: "Op", noun: "operation", class: errs.ErrOp},
	KindInfo:              {name: "Info", noun: "info object", class: errs.ErrInfo, traits: outlivesSession},
	KindErrhandler:        {name: "Errhandler", noun: "error handler", class: errs.ErrErrhandler, traits: outlivesSession | freesPredefined, hooks: Hooks{New: Allocate[errhandler]}},
	KindRequest:           {name: "Request", noun: "request", class: errs.ErrRequest, traits: hasOwner, hooks: Hooks{New: Allocate[Request]}},
	KindMessage:           {name: "Message", noun: "message", class: errs.ErrRequest, traits: hasOwner, hooks: Hooks{New: Allocate[Request]}},
	KindCommKeyval:        {name: "CommKeyval", noun: "communicator key", class: errs.ErrKeyval, width: 4, traits: isKey},
	KindWinKeyval:         {name: "WinKeyval", noun: "window key", class: errs.ErrKeyval, width: 4, traits: isKey},
	KindTypeKeyval:        {name: "TypeKeyval", noun: "datatype key", class: errs.ErrKeyval, width: 4, traits: isKey},
	KindEnum:              {name: "Enum", noun: "enumeration", class: errs.ErrToolsInvalidHandle, width: 8, traits: ofTools},
	KindCvarHandle:        {name: "CvarHandle", noun: "control variable handle", class: errs.ErrToolsInvalidHandle, width: 8, traits: ofTools},
	KindPvarHandle:        {name: "PvarHandle", noun: "performance variable handle", class: errs.ErrToolsInvalidHandle, width: 8, traits: ofTools},
	KindPvarSession:       {name: "PvarSession", noun: "performance session", class: errs.ErrToolsInvalidSession, width: 8, traits: ofTools},
	KindEventRegistration: {name: "EventRegistration", noun: "event registration", class: errs.ErrToolsInvalidHandle, width: 8, traits: ofTools},
	KindEventInstance:     {name: "EventInstance", noun: "event instance", class: errs.ErrToolsInvalidHandle, width: 8, traits: ofTools},
}

// binding orders NewKind and the loading of the library.
var binding struct {
	sync.Mutex
	done bool
}

// NewKind adds a kind, as a package is initialized. Packages that give the same name
// get the same kind, so that their handles convert.
func NewKind(spec KindSpec) Kind {
	binding.Lock()
	defer binding.Unlock()
	if k := kindNamed(spec.Name); k != 0 {
		return k
	}
	k := kindNamed("")
	if k == 0 || spec.Name == "" {
		panic("mpi: a kind of handle has no name, or there are too many")
	}
	kinds[k] = kindInfo{name: spec.Name, noun: spec.Noun, class: spec.Class, width: spec.Width, findNull: spec.Null}
	if binding.done {
		k.bind()
	}
	return k
}

// kindNamed returns zero if there is none.
func kindNamed(name string) Kind {
	for k := Kind(1); k < MaxKinds; k++ {
		if kinds[k].name == name {
			return k
		}
	}
	return 0
}

func bindKinds() {
	binding.Lock()
	defer binding.Unlock()
	for k := range MaxKinds {
		k.bind()
	}
	binding.done = true
}

func (k Kind) bind() {
	info := &kinds[k]
	info.narrow = info.width == 4 || info.width == 0 && Library.HandleSize == 4
	if info.findNull != nil {
		info.null = k.Trim(info.findNull())
	} else {
		info.null = uintptr(Constant(nullNames[k]))
	}
}

// Implement sets some hooks of a kind, as a package is initialized, and leaves the others.
func (k Kind) Implement(hooks Hooks) {
	to, from := reflect.ValueOf(&kinds[k].hooks).Elem(), reflect.ValueOf(hooks)
	for i := range from.NumField() {
		if !from.Field(i).IsNil() {
			to.Field(i).Set(from.Field(i))
		}
	}
}

// BeforeFree has f hear that the program is about to free an object. It is called as a package is initialized.
func (k Kind) BeforeFree(f func(*Object)) { kinds[k].beforeFree = append(kinds[k].beforeFree, f) }

func (k Kind) has(t traits) bool { return kinds[k].traits&t != 0 }

// Null returns the library's null handle.
func (k Kind) Null() uintptr { return kinds[k].null }

// Narrow reports whether the library's handles have 32 bits.
func (k Kind) Narrow() bool { return kinds[k].narrow }

// Name is that of the kind's Go type.
func (k Kind) Name() string { return kinds[k].name }

// Class is the error for a bad handle.
func (k Kind) Class() errs.Code { return kinds[k].class }

// Noun is what messages call an object of the kind.
func (k Kind) Noun() string { return kinds[k].noun }

// Trim drops the undefined upper half of a word that holds a 32-bit handle.
func (k Kind) Trim(raw uintptr) uintptr {
	if kinds[k].narrow {
		return uintptr(int32(raw))
	}
	return raw
}

// NewObject allocates the kind's own struct. The object is dormant.
func NewObject(k Kind, raw uintptr, from origin) *Object {
	create := kinds[k].hooks.New
	if create == nil {
		create = Allocate[Object]
	}
	o := create()
	o.Kind, o.Raw, o.Origin = k, raw, from
	return o
}

// DescribeObject asks the library for what the checks need to know of o.
func DescribeObject(o *Object) error {
	if hook := kinds[o.Kind].hooks.Describe; hook != nil {
		return hook(o)
	}
	return nil
}

func discard(o *Object) {
	if o.Kind.has(hasHandler) {
		As[Scope](o).handler.Store(nil) // completed requests still refer to their owner
		As[Scope](o).Attached.Take()
	}
	if hook := kinds[o.Kind].hooks.Discard; hook != nil {
		hook(o)
	}
}
