package facts

import "github.com/mpigen/mpigen/ir"

// A term is one way to state a fact. Its phrase may have other spellings after "|". Each %s
// stands for a word, and those words are the value if the term has none of its own.
type term struct {
	phrase string
	name   ir.FactName
	value  string
	// fits is a regular expression for the C types, without const, of which it can be said.
	fits string
}

const (
	ints     = `int(\*|\[.*)?`
	integers = `(int|MPI_(Aint|Count|Offset))(\*|\[.*)?`
	memory   = `void\*`
	text     = `char(\*|\[.*)`
	pointers = `.*[*\]]`
	handles  = `[A-Z]*MPI.*`
)

var parameterTerms = []term{
	{"an integer|integers", ir.Kind, "integer", ""},
	{"a logical|logicals", ir.Kind, "logical", ints},
	{"a count|counts", ir.Kind, "count", integers},
	{"an index|indices", ir.Kind, "index", integers},
	{"a displacement|displacements", ir.Kind, "displacement", integers},
	{"a displacement in the target's window", ir.Kind, "target-displacement", integers},
	{"a rank|ranks", ir.Kind, "rank", ints},
	{"a destination", ir.Kind, "destination", ints},
	{"a source", ir.Kind, "source", ints},
	{"the root", ir.Kind, "root", ints},
	{"a tag", ir.Kind, "tag", ints},
	{"a tag to match", ir.Kind, "matched-tag", ints},
	{"an error code", ir.Kind, "error-code", ints},
	{"a buffer|buffers", ir.Kind, "buffer", memory},
	{"bytes", ir.Kind, "bytes", memory},
	{"packed data", ir.Kind, "packed", memory},
	{"an attribute", ir.Kind, "attribute", memory},
	{"an attribute as Fortran sees it", ir.Kind, "fortran-attribute", memory},
	{"a status in Fortran's layout", ir.Kind, "fortran-status", `MPI_(Fint|F08_status)[*\[\]]+`},
	{"a path", ir.Kind, "path", text},
	{"an info key", ir.Kind, "info-key", text},
	{"an info value", ir.Kind, "info-value", text},
	{"the name of a process set", ir.Kind, "process-set", text},
	{"the name of a service", ir.Kind, "service", text},
	{"a member of %s", ir.Enum, "", ""},
	{"a communicator key", ir.Type, "CommKeyval", ints},
	{"a window key", ir.Type, "WinKeyval", ints},
	{"a datatype key", ir.Type, "TypeKeyval", ints},
	{"a handle of type %s", ir.Type, "", handles},
	{"the index of a control variable", ir.Item, "Cvar", ints},
	{"the index of a performance variable", ir.Item, "Pvar", ints},
	{"the index of a category", ir.Item, "Category", ints},
	{"the index of an event type", ir.Item, "Event", ints},
	{"the index of an event source", ir.Item, "Source", ints},

	{"of length %s", ir.Length, "", pointers},
	{"filled up to %s", ir.Filled, "", pointers},
	{"a part for each rank", ir.Per, "rank", pointers},
	{"a part for each member of the caller's group", ir.Per, "member", pointers},
	{"a part for each source", ir.Per, "source", pointers},
	{"a part for each destination", ir.Per, "destination", pointers},
	{"one for each dimension", ir.Per, "dimension", pointers},
	{"one for each request", ir.Per, "request", pointers},
	{"shorter than %s", ir.Limit, "", text},

	{"may be null", ir.Allows, "null", handles},
	{"may be MPI_UNDEFINED", ir.Allows, "undefined", ints},
	{"may be negative", ir.Allows, "negative", integers},
	{"may stand for all the variables of the session", ir.Allows, "all", `MPI_T_pvar_handle`},
	{"significant only at the root", ir.Significant, "root", ""},
	{"not significant at rank 0", ir.Significant, "not-first", memory},
	{"valid after an error", ir.AfterError, "valid", pointers},
	{"called %s in Go", ir.GoName, "", ""},

	{"kept until the request completes", ir.Kept, "request", pointers},
	{"kept until the epoch closes", ir.Kept, "epoch", memory},
	{"kept until the window is freed", ir.Kept, "window", memory},
	{"kept until it is detached", ir.Kept, "detach", memory},
	{"kept until the split operation ends", ir.Kept, "split", memory},
	{"kept for an unknown time", ir.Kept, "unknown", memory},

	{"always null", ir.Role, "null", ""},
	{"freed by the call", ir.Role, "freed", pointers},
	{"not to be freed", ir.Role, "borrowed", handles},
	{"committed", ir.Role, "committed", `MPI_Datatype\*`},
	{"inactive until it is started", ir.Role, "inactive", handles},
	{"becomes a communicator of the calling thread", ir.Role, "entered", `MPI_Comm`},
	{"ceases to be a communicator of the calling thread", ir.Role, "left", `MPI_Comm`},
	{"the caller's rank", ir.Role, "own-rank", ints},
	{"the size of the group", ir.Role, "size", ints},
	{"all different", ir.Role, "distinct", ints},
	{"ranges of ranks", ir.Role, "ranges", `int\[\]\[3\]`},
	{"a subgroup of the communicator's", ir.Role, "subgroup", `MPI_Group`},
	{"the other processes of the epoch", ir.Role, "partners", `MPI_Group`},
	{"loses its attribute", ir.Role, "deleted", ints},
	{"the object's error handler", ir.Role, "handler", `MPI_Errhandler\*?`},
	{"the new object's error handler", ir.Role, "new-handler", `MPI_Errhandler`},
	{"given to the object's error handler", ir.Role, "raised", ints},
	{"added by the program", ir.Role, "added", ints},
	{"the object's new hints", ir.Role, "hints", `MPI_Info`},
	{"published under the service", ir.Role, "published", text},
	{"a portable representation", ir.Role, "external", text},
	{"to be packed", ir.Role, "to-pack", integers},
	{"true once the requests have completed", ir.Role, "done", ints},
	{"used up by the receive", ir.Role, "received", `MPI_Message\*`},
	{"the buffer that was attached", ir.Role, "detached", memory},
	{"the buffer of the split operation", ir.Role, "split", memory},
	{"the value of the variable", ir.Role, "value", memory},
}

var procedureTerms = []term{
	{"collective", ir.Scope, "collective", ""},
	{"local", ir.Scope, "local", ""},
	{"may be called at any time", ir.When, "always", ""},
	{"may be called before MPI starts", ir.When, "early", ""},
	{"needs the tools interface", ir.When, "tools", ""},
	{"starts the tools interface", ir.When, "tools-start", ""},
	{"returns an error code", ir.Result, "error", "int"},
	{"returns a number", ir.Result, "number", `int|MPI_(Aint|Count)`},
	{"returns a logical", ir.Result, "logical", "int"},
	{"returns seconds", ir.Result, "seconds", "double"},
	{"returns the Fortran handle", ir.Result, "to-fortran", "MPI_Fint"},
	{"returns the handle of a Fortran one", ir.Result, "from-fortran", handles},
	{"returns the handle as an integer", ir.Result, "to-int", "int"},
	{"returns the handle of an integer", ir.Result, "from-int", handles},
	{"makes a persistent request", ir.Persistent, "yes", ""},
	{"needs an intracommunicator", ir.Needs, "intra", ""},
	{"needs an intercommunicator", ir.Needs, "inter", ""},
	{"needs a Cartesian topology", ir.Needs, "cartesian", ""},
	{"needs a graph topology", ir.Needs, "graph", ""},
	{"needs a distributed graph topology", ir.Needs, "dist-graph", ""},
	{"starts its requests|starts its request", ir.Requests, "start", ""},
	{"completes all its requests|completes its request", ir.Requests, "complete-all", ""},
	{"completes one of its requests", ir.Requests, "complete-one", ""},
	{"completes some of its requests", ir.Requests, "complete-some", ""},
	{"inspects all its requests|inspects its request", ir.Requests, "inspect-all", ""},
	{"inspects one of its requests", ir.Requests, "inspect-one", ""},
	{"inspects some of its requests", ir.Requests, "inspect-some", ""},
	{"takes over its requests|takes over its request", ir.Requests, "take-over", ""},
	{"locks its target", ir.Epoch, "lock", ""},
	{"unlocks its target", ir.Epoch, "unlock", ""},
	{"flushes its target", ir.Epoch, "flush", ""},
	{"locks all targets", ir.Epoch, "lock-all", ""},
	{"unlocks all targets", ir.Epoch, "unlock-all", ""},
	{"flushes all targets", ir.Epoch, "flush-all", ""},
	{"synchronizes the window's memory", ir.Epoch, "sync", ""},
	{"closes one epoch and opens the next", ir.Epoch, "fence", ""},
	{"opens an access epoch", ir.Epoch, "open-access", ""},
	{"closes an access epoch", ir.Epoch, "close-access", ""},
	{"opens an exposure epoch", ir.Epoch, "open-exposure", ""},
	{"closes an exposure epoch", ir.Epoch, "close-exposure", ""},
	{"works at an explicit offset", ir.Pointer, "offset", ""},
	{"works at the individual file pointer", ir.Pointer, "individual", ""},
	{"works at the shared file pointer", ir.Pointer, "shared", ""},
	{"reports to the default handler of files", ir.Handler, "files", ""},
	{"in the chapter %s", ir.Chapter, "", ""},
	{"basic to every program", ir.Basic, "program", ""},
	{"basic to %s", ir.Basic, "", ""},
}

var declarationTerms = []term{
	{"a handle type", ir.Declares, "handle", ""},
	{"an integer type", ir.Declares, "integer", ""},
	{"a struct", ir.Declares, "struct", ""},
	{"a constant", ir.Declares, "constant", ""},
	{"an error class", ir.Declares, "error-class", ""},
	{"an int in C", ir.InC, "int", ""},
	{"a pointer in C", ir.InC, "pointer", ""},
	{"an MPI_Comm in C", ir.InC, "MPI_Comm", ""},
	{"its null handle is %s", ir.Null, "", ""},
	{"freed by %s", ir.FreedBy, "", ""},
	{"has a field %s of type %s", ir.Field, "", ""},
	{"equal to %s", ir.Value, "", ""},
	{"%s in MPICH", ir.InMPICH, "", ""},
	{"%s in Open MPI", ir.InOpenMPI, "", ""},
	{"%s in the standard ABI", ir.InABI, "", ""},
}

// Chapters are the parts of the standard, in the order to read them in. Each is a file of the bindings.
var Chapters = []string{
	"environment", "pointtopoint", "requests", "collectives", "datatypes", "communicators", "groups", "topologies", "attributes",
	"onesided", "io", "errors", "info", "sessions", "processes", "conversion", "variables", "events", "faults", "devices",
}
