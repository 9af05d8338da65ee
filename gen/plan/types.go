package plan

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// A HandleType is a kind of MPI object in the typed API.
type HandleType struct {
	Name, Package, Doc string
	// c is the C type. A key has none of its own, and a fact makes it of the one that it standsFor.
	c, standsFor string
	// owner is the type that a key is for.
	owner string
	// width is that of the descriptors, if it is not the library's choice.
	width string
	// prefixes start the names of the procedures that become its methods, longest first.
	prefixes []string
	// receives says that it is also the receiver of procedures that are not named after a handle
	// that they take. Of several such handles, the one that is listed first is.
	receives bool
}

// HandleTypes lists the handles of the standard.
var HandleTypes = []HandleType{
	{Name: "Comm", Package: Typed, Doc: "a communicator: a group of processes and a context for their messages", c: "MPI_Comm", prefixes: []string{"comm"}, receives: true},
	{Name: "Win", Package: Typed, Doc: "a window: memory that the processes of a group expose to one-sided operations", c: "MPI_Win", prefixes: []string{"win"}, receives: true},
	{Name: "File", Package: Typed, Doc: "a file that a group of processes has opened together", c: "MPI_File", width: "Word", prefixes: []string{"file"}, receives: true},
	{Name: "Session", Package: Typed, Doc: "a session: one component's own initialization of MPI", c: "MPI_Session", prefixes: []string{"session"}, receives: true},
	{Name: "Message", Package: Typed, Doc: "a message that a probe has matched, and that only a receive on this handle can get", c: "MPI_Message", prefixes: []string{"message"}, receives: true},
	{Name: "Request", Package: Typed, Doc: "an operation that completes later. Once it has, unless it is persistent, it acts as the null request", c: "MPI_Request", prefixes: []string{"request"}, receives: true},
	{Name: "Group", Package: Typed, Doc: "an ordered set of processes", c: "MPI_Group", prefixes: []string{"group"}, receives: true},
	{Name: "Datatype", Package: Typed, Doc: "a layout of data in memory", c: "MPI_Datatype", prefixes: []string{"type"}},
	{Name: "Op", Package: Typed, Doc: "an operation for reductions", c: "MPI_Op", prefixes: []string{"op"}},
	{Name: "Info", Package: Typed, Doc: "a set of hints, as string keys and values", c: "MPI_Info", prefixes: []string{"info"}},
	{Name: "Errhandler", Package: Typed, Doc: "what happens when a call on an object fails", c: "MPI_Errhandler", prefixes: []string{"errhandler"}},
	{Name: "CommKeyval", Package: Typed, Doc: "a key for attributes of communicators", standsFor: "int", owner: "Comm"},
	{Name: "WinKeyval", Package: Typed, Doc: "a key for attributes of windows", standsFor: "int", owner: "Win"},
	{Name: "TypeKeyval", Package: Typed, Doc: "a key for attributes of datatypes", standsFor: "int", owner: "Datatype"},
	{Name: "Enum", Package: Tools, Doc: "a set of names for the values of a variable", c: "MPI_T_enum", width: "Word", prefixes: []string{"enum"}},
	{Name: "CvarHandle", Package: Tools, Doc: "access to a control variable", c: "MPI_T_cvar_handle", width: "Word", prefixes: []string{"cvar_handle", "cvar"}},
	{Name: "PvarSession", Package: Tools, Doc: "one tool's own view of the performance variables", c: "MPI_T_pvar_session", width: "Word", prefixes: []string{"pvar_session", "pvar"}},
	{Name: "PvarHandle", Package: Tools, Doc: "access to a performance variable within a session", c: "MPI_T_pvar_handle", width: "Word"},
	{Name: "EventRegistration", Package: Tools, Doc: "an interest in one type of event", c: "MPI_T_event_registration", width: "Word", prefixes: []string{"event_handle", "event"}},
	{Name: "EventInstance", Package: Tools, Doc: "an event, during the callback that reports it", c: "MPI_T_event_instance", width: "Word", prefixes: []string{"event"}},
}

// IsKeyval reports whether the type is a key, which C and Fortran pass as an integer.
func (h HandleType) IsKeyval() bool { return h.owner != "" }

// classes returns the letters that stand for the type in the patterns of rules.
func (h HandleType) classes() string {
	switch {
	case h.IsKeyval():
		return "K"
	case h.Package == Extension:
		return "HV"
	}
	return "H"
}

// ReceiverName is what all the methods of a type call their receiver: its last word.
func ReceiverName(goType string) string {
	word := strings.ToLower(goType[strings.LastIndexFunc(goType, unicode.IsUpper):])
	if word == "keyval" {
		return "key"
	}
	return local(word)
}

// An EnumType is an enumeration, or a set of flags, in the typed API.
type EnumType struct {
	Name, Package, Doc string
}

// EnumTypes lists the enumerations.
var EnumTypes = []EnumType{
	{"AccessMode", Typed, "a set of flags that say how a file is opened"},
	{"Assertion", Typed, "a set of promises that let a window's synchronization do less"},
	{"Combiner", Typed, "the constructor that made a datatype"},
	{"Comparison", Typed, "how alike two groups or communicators are"},
	{"Distribution", Typed, "how one dimension of an array is spread over processes"},
	{"LockType", Typed, "whether others may hold a window's lock too"},
	{"MemoryModel", Typed, "whether a window's public and private copies are one"},
	{"Order", Typed, "the order of an array's dimensions in memory"},
	{"SplitType", Typed, "what the processes of a split communicator have in common, or Undefined"},
	{"ThreadLevel", Typed, "how freely threads may call MPI"},
	{"Topology", Typed, "the kind of a communicator's topology, or Undefined"},
	{"TypeClass", Typed, "a class of Fortran numbers"},
	{"Whence", Typed, "what a seek is relative to"},
	{"WinFlavor", Typed, "how a window was made"},
	{"Binding", Tools, "the kind of object that a variable or an event is about"},
	{"CallbackSafety", Tools, "what a callback must be safe for"},
	{"PvarClass", Tools, "how a performance variable behaves"},
	{"Scope", Tools, "when and by whom a control variable may be changed"},
	{"SourceOrder", Tools, "whether a source reports its events in order"},
	{"Verbosity", Tools, "who a variable is meant for"},
}

// A typeSet knows the types of the standard, and those that pages declare.
type typeSet struct {
	// handles holds each by its Go name and by its C name.
	handles map[string]*HandleType
	// vendor has the Go names of the declared types. structs, integers and constants are by C name.
	vendor, integers map[string]bool
	structs          map[string]string
	constants        map[string]int
}

func standardTypes() *typeSet {
	t := &typeSet{map[string]*HandleType{}, map[string]bool{}, map[string]bool{}, map[string]string{}, map[string]int{}}
	for i := range HandleTypes {
		h := &HandleTypes[i]
		t.handles[h.Name], t.handles[cmp.Or(h.c, h.Name)] = h, h
	}
	return t
}

func (t *typeSet) handle(name string) *HandleType { return t.handles[name] }

// packageOf returns the typed package that declares a type.
func (t *typeSet) packageOf(name string) string {
	if h := t.handles[name]; h != nil {
		return h.Package
	}
	if t.vendor[name] {
		return Extension
	}
	if i := slices.IndexFunc(EnumTypes, func(e EnumType) bool { return e.Name == name }); i >= 0 {
		return EnumTypes[i].Package
	}
	return Typed
}

// isStandardType reports whether the rules' code, or their patterns, may mean something else by a name.
func isStandardType(name string) bool {
	return slices.Contains(strings.Fields("Aint Buffer Conversion Count ErrorCode FileOffset Fint FortranStatus Memory Offset RawAttr Status"), name) ||
		len(name) == 1 || slices.ContainsFunc(HandleTypes, func(h HandleType) bool { return h.Name == name }) ||
		slices.ContainsFunc(EnumTypes, func(e EnumType) bool { return e.Name == name })
}
