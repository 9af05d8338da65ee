package libmpi

// A Kind is a type of MPI object.
type Kind uint8

// The kinds. Those up to KindGroup are scopes.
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
	kindCount
)

type kindInfo struct {
	// name is the Go type, and prefix starts the names of the kind's procedures.
	name, prefix, noun string
	// class is the error for a bad handle.
	class Code
	// fallback is the object whose handler gets that error, if not MPI_COMM_SELF.
	fallback *Object
	// width is the size of a handle in bytes where all libraries agree on it.
	width int

	null   uintptr
	narrow bool
}

var kinds = [kindCount]kindInfo{
	KindComm:              {name: "Comm", prefix: "MPI_Comm", noun: "communicator", class: ErrComm},
	KindWin:               {name: "Win", prefix: "MPI_Win", noun: "window", class: ErrWin},
	KindFile:              {name: "File", prefix: "MPI_File", noun: "file", class: ErrFile, width: 8, fallback: &nullFile.Object},
	KindSession:           {name: "Session", prefix: "MPI_Session", noun: "session", class: ErrSession},
	KindGroup:             {name: "Group", prefix: "MPI_Group", noun: "group", class: ErrGroup},
	KindDatatype:          {name: "Datatype", prefix: "MPI_Type", noun: "datatype", class: ErrType},
	KindOp:                {name: "Op", prefix: "MPI_Op", noun: "operation", class: ErrOp},
	KindInfo:              {name: "Info", prefix: "MPI_Info", noun: "info object", class: ErrInfo},
	KindErrhandler:        {name: "Errhandler", prefix: "MPI_Errhandler", noun: "error handler", class: ErrErrhandler},
	KindRequest:           {name: "Request", prefix: "MPI_Request", noun: "request", class: ErrRequest},
	KindMessage:           {name: "Message", prefix: "MPI_Message", noun: "message", class: ErrRequest},
	KindCommKeyval:        {name: "CommKeyval", noun: "communicator key", class: ErrKeyval, width: 4},
	KindWinKeyval:         {name: "WinKeyval", noun: "window key", class: ErrKeyval, width: 4},
	KindTypeKeyval:        {name: "TypeKeyval", noun: "datatype key", class: ErrKeyval, width: 4},
	KindEnum:              {name: "Enum", noun: "enumeration", class: ErrToolsInvalidHandle, width: 8},
	KindCvarHandle:        {name: "CvarHandle", noun: "control variable handle", class: ErrToolsInvalidHandle, width: 8},
	KindPvarHandle:        {name: "PvarHandle", noun: "performance variable handle", class: ErrToolsInvalidHandle, width: 8},
	KindPvarSession:       {name: "PvarSession", noun: "performance session", class: ErrToolsInvalidSession, width: 8},
	KindEventRegistration: {name: "EventRegistration", noun: "event registration", class: ErrToolsInvalidHandle, width: 8},
	KindEventInstance:     {name: "EventInstance", noun: "event instance", class: ErrToolsInvalidHandle, width: 8},
}

// trim drops the undefined upper half of a word that holds a 32-bit handle.
func (k Kind) trim(raw uintptr) uintptr {
	if kinds[k].narrow {
		return uintptr(int32(raw))
	}
	return raw
}

func (k Kind) isKeyval() bool { return k >= KindCommKeyval && k <= KindTypeKeyval }

// procs makes the procedure of each of the given kinds that has this suffix.
func procs(suffix string, of ...Kind) (table [kindCount]*Proc) {
	for _, k := range of {
		table[k] = &Proc{Name: kinds[k].prefix + suffix}
	}
	return table
}

// newObject allocates the kind's own struct. The object is dormant.
func newObject(k Kind, raw uintptr, from origin) *Object {
	var o *Object
	switch {
	case k == KindComm:
		o = &new(comm).Object
	case k == KindWin:
		o = &new(window).Object
	case k == KindFile:
		o = &new(file).Object
	case k == KindSession, k == KindGroup:
		o = &new(scope).Object
	case k == KindDatatype:
		o = &new(datatype).Object
	case k == KindOp:
		o = &new(op).Object
	case k == KindErrhandler:
		o = &new(errhandler).Object
	case k == KindRequest, k == KindMessage:
		o = &new(request).Object
	case k.isKeyval():
		o = &new(keyval).Object
	case k >= KindCvarHandle:
		o = &new(toolObject).Object
	default:
		o = new(Object)
	}
	o.kind, o.raw, o.origin = k, raw, from
	return o
}

// describe asks the library for what the checks need to know of an object.
func describe(o *Object) error {
	switch o.kind {
	case KindComm:
		return as[comm](o).describe()
	case KindGroup:
		return as[scope](o).describeGroup(o.raw)
	case KindWin:
		return as[window](o).describe()
	case KindDatatype:
		return as[datatype](o).describe()
	}
	return nil
}

// discard drops what Go kept for an object that the library no longer has.
func discard(o *Object) {
	if o.kind <= KindSession {
		as[scope](o).handler.Store(nil) // spent requests still refer to their owner
	}
	switch k := o.kind; {
	case k == KindComm, k == KindSession:
		as[scope](o).attached.take()
	case k == KindWin:
		as[window](o).discard()
	case k == KindFile:
		as[file](o).split.take()
	case k == KindDatatype:
		as[datatype](o).stride.Store(0)
	case k == KindOp:
		as[op](o).release()
	case k.isKeyval():
		as[keyval](o).release()
	case k == KindPvarSession:
		retireAll(func(h *Object) bool { return h.kind == KindPvarHandle && as[toolObject](h).parent == o })
	}
}
