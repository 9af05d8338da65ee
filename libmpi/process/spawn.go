package process

import (
	"strings"
	"unicode"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// maxSpawned keeps an absurd request from costing memory for its error codes.
const maxSpawned = 1 << 24

// isRoot passes a root of an intracommunicator, and reports whether it is the caller.
func isRoot(c *libmpi.Call, i, root int) bool {
	c.Intra()
	c.Member(i, root, errs.ErrRoot)
	return c.Err == nil && c.SubjectComm().Rank == root
}

// Port passes a port's name, an info object and the root, at which alone the two count.
func Port(c *libmpi.Call, i int, name string, info libmpi.Handle, root int) {
	if !isRoot(c, i+2, root) {
		name, info = "", libmpi.Handle{}
	} else if name == "" {
		c.Fail(errs.ErrPort, "the port's name is empty")
	}
	c.Name(i, name, "MPI_MAX_PORT_NAME", errs.ErrPort)
	c.HandleOrNull(i+1, libmpi.KindInfo, info)
}

// Spawn passes what MPI_Comm_spawn takes before its communicator, and its error codes.
func Spawn(c *libmpi.Call, i, codes int, command string, argv []string, processes int, info libmpi.Handle, root int) {
	leads := isRoot(c, i+4, root)
	if !leads {
		command, argv, processes, info = "", nil, 1, libmpi.Handle{}
	}
	c.String(i, command)
	c.Strings(i+1, argv)
	c.Int(i+2, processes)
	c.HandleOrNull(i+3, libmpi.KindInfo, info)
	spawnCodes(c, codes, leads, []int{processes})
}

// SpawnMultiple is Spawn for MPI_Comm_spawn_multiple. Its arguments and infos may be nil.
func SpawnMultiple(c *libmpi.Call, i, codes int, commands []string, argvs [][]string, processes []int, infos []libmpi.Handle, root int) {
	leads := isRoot(c, i+5, root)
	if !leads {
		commands, argvs, processes, infos = []string{""}, nil, []int{1}, nil
	}
	if argvs == nil {
		argvs = make([][]string, len(commands))
	}
	if infos == nil {
		infos = make([]libmpi.Handle, len(commands))
	}
	c.Enough("commands", len(commands), 1)
	c.Length(i, len(commands), len(argvs), len(processes), len(infos))
	c.Strings(i+1, commands)
	c.Pointers(i+2, len(argvs), func(k int) { c.Strings(i+2, argvs[k]) })
	c.Ints(i+3, processes)
	c.Handles(i+4, libmpi.KindInfo, infos)
	spawnCodes(c, codes, leads, processes)
}

// spawnCodes passes MPI_ERRCODES_IGNORE, and keeps their number. Only the root
// knows that, and MPICH hangs unless all ranks or none take the codes.
func spawnCodes(c *libmpi.Call, i int, leads bool, processes []int) {
	total := 0
	for _, n := range processes {
		total += n
		if n < 1 || n > maxSpawned || total > maxSpawned {
			c.Fail(errs.ErrArg, "cannot spawn %d processes", n)
		}
	}
	c.Arg[i], c.Cell[i] = 0, 0
	if leads {
		c.Cell[i] = libmpi.Cell(total)
	}
}

// GotSpawned reads the intercommunicator of a spawn, and gives the root the error
// codes after it: success for as many processes as have started.
func GotSpawned[H libmpi.AnyHandle](c *libmpi.Call, i int) (H, []errs.Code) {
	children := c.GotHandle(i, libmpi.KindComm)
	if c.Cell[i+1] == 0 || children.Object() == nil {
		return H(children), nil
	}
	codes := make([]errs.Code, c.Cell[i+1])
	for k := libmpi.As[libmpi.Comm](children.Object()).Peers; k < len(codes); k++ {
		codes[k] = std.ErrSpawn
	}
	return H(children), codes
}

// maxService keeps a name within one line of MPICH's protocol with its launcher, which hangs on more.
const maxService = 255

// Service passes the name of a service or of the port that it stands for. MPICH's
// protocol with its launcher has no way to quote a space.
func Service(c *libmpi.Call, i int, name string, class errs.Code) {
	if name == "" {
		c.Fail(class, "the name is empty")
	}
	if workaround.NamesBreakLauncher.On() && (class == errs.ErrService && len(name) > maxService || strings.ContainsFunc(name, unicode.IsSpace)) {
		c.Fail(class, "%s cannot take the name %.40q, which holds a space or has more than %d bytes", libmpi.Library.Version, name, maxService)
	}
	c.Name(i, name, "MPI_MAX_PORT_NAME", class)
}
