package plan

import "slices"

// A HandleType is a kind of MPI object in the typed API.
type HandleType struct {
	Name, Package, Doc string
	// c is the C type without MPI_. Keys have none of their own.
	c string
	// prefixes start the names of the procedures that become its methods, longest first.
	prefixes []string
}

// HandleTypes lists the handles. The first ones, in this order, are also the
// receivers of procedures that are not named after a handle that they take.
var HandleTypes = []HandleType{
	{"Comm", Typed, "a communicator: a group of processes and a context for their messages", "Comm", []string{"comm"}},
	{"Win", Typed, "a window: memory that the processes of a group expose to one-sided operations", "Win", []string{"win"}},
	{"File", Typed, "a file that a group of processes has opened together", "File", []string{"file"}},
	{"Session", Typed, "a session: one component's own initialization of MPI", "Session", []string{"session"}},
	{"Message", Typed, "a message that a probe has matched, and that only a receive on this handle can get", "Message", []string{"message"}},
	{"Request", Typed, "an operation that completes later. Once it has, unless it is persistent, it acts as the null request", "Request", []string{"request"}},
	{"Group", Typed, "an ordered set of processes", "Group", []string{"group"}},
	{"Datatype", Typed, "a layout of data in memory", "Datatype", []string{"type"}},
	{"Op", Typed, "an operation for reductions", "Op", []string{"op"}},
	{"Info", Typed, "a set of hints, as string keys and values", "Info", []string{"info"}},
	{"Errhandler", Typed, "what happens when a call on an object fails", "Errhandler", []string{"errhandler"}},
	{"CommKeyval", Typed, "a key for attributes of communicators", "", nil},
	{"WinKeyval", Typed, "a key for attributes of windows", "", nil},
	{"TypeKeyval", Typed, "a key for attributes of datatypes", "", nil},
	{"Enum", Tools, "a set of names for the values of a variable", "T_enum", []string{"enum"}},
	{"CvarHandle", Tools, "access to a control variable", "T_cvar_handle", []string{"cvar_handle", "cvar"}},
	{"PvarSession", Tools, "one tool's own view of the performance variables", "T_pvar_session", []string{"pvar_session", "pvar"}},
	{"PvarHandle", Tools, "access to a performance variable within a session", "T_pvar_handle", nil},
	{"EventRegistration", Tools, "an interest in one type of event", "T_event_registration", []string{"event_handle", "event"}},
	{"EventInstance", Tools, "an event, during the callback that reports it", "T_event_instance", []string{"event"}},
}

// defaultReceivers is how many of HandleTypes can receive a procedure that is not named after them.
const defaultReceivers = 7

// IsKeyval reports whether the type is a key, which C and Fortran pass as an integer.
func (h HandleType) IsKeyval() bool { return h.c == "" }

func handleOf(base string) *HandleType {
	for i := range HandleTypes {
		if HandleTypes[i].c == base && base != "" {
			return &HandleTypes[i]
		}
	}
	return nil
}

// An EnumType is an enumeration, or a set of flags, in the typed API.
type EnumType struct {
	Name, Package, Doc string
	// params matches the C parameters that have this type.
	params string
}

// EnumTypes lists the enumerations.
var EnumTypes = []EnumType{
	{"AccessMode", Typed, "a set of flags that say how a file is opened", "amode"},
	{"Assertion", Typed, "a set of promises that let a window's synchronization do less", "assert"},
	{"Combiner", Typed, "the constructor that made a datatype", "combiner"},
	{"Comparison", Typed, "how alike two groups or communicators are", "result"},
	{"Distribution", Typed, "how one dimension of an array is spread over processes", ""},
	{"LockType", Typed, "whether others may hold a window's lock too", "lock_type"},
	{"MemoryModel", Typed, "whether a window's public and private copies are one", ""},
	{"Order", Typed, "the order of an array's dimensions in memory", "order"},
	{"SplitType", Typed, "what the processes of a split communicator have in common, or Undefined", "split_type"},
	{"ThreadLevel", Typed, "how freely threads may call MPI", "required|provided"},
	{"Topology", Typed, "the kind of a communicator's topology, or Undefined", "status"},
	{"TypeClass", Typed, "a class of Fortran numbers", "typeclass"},
	{"Whence", Typed, "what a seek is relative to", "whence"},
	{"WinFlavor", Typed, "how a window was made", ""},
	{"Binding", Tools, "the kind of object that a variable or an event is about", "bind"},
	{"CallbackSafety", Tools, "what a callback must be safe for", "cb_safety"},
	{"PvarClass", Tools, "how a performance variable behaves", "var_class"},
	{"Scope", Tools, "when and by whom a control variable may be changed", "scope"},
	{"SourceOrder", Tools, "whether a source reports its events in order", "ordering"},
	{"Verbosity", Tools, "who a variable is meant for", "verbosity"},
}

// packageOf returns the typed package that declares a type.
func packageOf(name string) string {
	if slices.ContainsFunc(HandleTypes, func(h HandleType) bool { return h.Name == name && h.Package == Tools }) ||
		slices.ContainsFunc(EnumTypes, func(e EnumType) bool { return e.Name == name && e.Package == Tools }) {
		return Tools
	}
	return Typed
}
