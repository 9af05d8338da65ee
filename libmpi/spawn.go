package libmpi

import (
	"strings"
	"unicode"
)

// maxSpawned keeps an absurd request from costing memory for its error codes.
const maxSpawned = 1 << 24

// leads passes a root of an intracommunicator, and reports whether it is the caller.
func (c *Call) leads(i, root int) bool {
	c.Intra()
	c.Member(i, root, ErrRoot)
	return c.err == nil && c.comm().rank == root
}

// Port passes a port's name, an info object and the root, at which alone the two count.
func (c *Call) Port(i int, name string, info Handle, root int) {
	if !c.leads(i+2, root) {
		name, info = "", Handle{}
	} else if name == "" {
		c.Fail(ErrPort, "the port's name is empty")
	}
	c.Name(i, name, "MPI_MAX_PORT_NAME", ErrPort)
	c.HandleOrNull(i+1, KindInfo, info)
}

// Spawn passes what MPI_Comm_spawn takes before its communicator, and its error codes.
func (c *Call) Spawn(i, codes int, command string, argv []string, processes int, info Handle, root int) {
	leads := c.leads(i+4, root)
	if !leads {
		command, argv, processes, info = "", nil, 1, Handle{}
	}
	c.String(i, command)
	c.Strings(i+1, argv)
	c.Int(i+2, processes)
	c.HandleOrNull(i+3, KindInfo, info)
	c.spawnCodes(codes, leads, []int{processes})
}

// SpawnMultiple is Spawn for MPI_Comm_spawn_multiple. Its arguments and infos may be nil.
func (c *Call) SpawnMultiple(i, codes int, commands []string, argvs [][]string, processes []int, infos []Handle, root int) {
	leads := c.leads(i+5, root)
	if !leads {
		commands, argvs, processes, infos = []string{""}, nil, []int{1}, nil
	}
	if argvs == nil {
		argvs = make([][]string, len(commands))
	}
	if infos == nil {
		infos = make([]Handle, len(commands))
	}
	c.Enough("commands", len(commands), 1)
	c.Length(i, len(commands), len(argvs), len(processes), len(infos))
	c.Strings(i+1, commands)
	c.pointers(i+2, len(argvs), func(k int) { c.Strings(i+2, argvs[k]) })
	c.Ints(i+3, processes)
	c.Handles(i+4, KindInfo, infos)
	c.spawnCodes(codes, leads, processes)
}

// spawnCodes passes MPI_ERRCODES_IGNORE, and keeps their number. Only the root
// knows that, and MPICH hangs unless all ranks or none take the codes.
func (c *Call) spawnCodes(i int, leads bool, processes []int) {
	total := 0
	for _, n := range processes {
		if total += n; n < 1 || n > maxSpawned || total > maxSpawned {
			c.Fail(ErrArg, "cannot spawn %d processes", n)
		}
	}
	if c.arg[i], c.cell[i] = 0, 0; leads {
		c.cell[i] = cell(total)
	}
}

// errSpawn is MPI_ERR_SPAWN.
const errSpawn Code = 53

// GotSpawned reads the intercommunicator of a spawn, and gives the root the error
// codes after it: success for as many processes as have started.
func GotSpawned[H AnyHandle](c *Call, i int) (H, []Code) {
	children := c.GotHandle(i, KindComm)
	if c.cell[i+1] == 0 || children.obj == nil {
		return H(children), nil
	}
	codes := make([]Code, c.cell[i+1])
	for k := as[comm](children.obj).peers; k < len(codes); k++ {
		codes[k] = errSpawn
	}
	return H(children), codes
}

// maxService keeps a name within one line of MPICH's protocol with its launcher, which hangs on more.
const maxService = 255

// Service passes the name of a service or of the port that it stands for. MPICH's
// protocol with its launcher has no way to quote a space.
func (c *Call) Service(i int, name string, class Code) {
	if name == "" || class == ErrService && len(name) > maxService || strings.ContainsFunc(name, unicode.IsSpace) {
		c.Fail(class, "the name %.40q is empty, holds a space, or has more than %d bytes", name, maxService)
	}
	c.Name(i, name, "MPI_MAX_PORT_NAME", class)
}
