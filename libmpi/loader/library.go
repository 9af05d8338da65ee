package loader

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mpigen/mpigen/internal/launcher"
	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/identity"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// A Library is the MPI library of this process.
type Library struct {
	identity.Identity
	Path       string     // of the file that was loaded
	Found      string     // how it was chosen, such as "named by MPIGEN_LIBMPI"
	Family     abi.Family // its binary interface, which says nothing of its faults
	HandleSize int        // 4 or 8; MPI_File and the MPI_T handles always take 8
	Status     abi.StatusLayout

	constants  map[string]int
	launch     launcher.Launch
	peers      Peers
	peersAgree bool
	shared     bool
	// sharesMemory says that all ranks of the world read long messages from each other's memory.
	sharesMemory bool
	watcher      exitWatcher
}

func (l *Library) String() string { return fmt.Sprintf("%s (%s, %s)", l.Version, l.Path, l.Found) }

// Shared reports whether the library was in the process before [Load], so that other code may call it too.
func (l *Library) Shared() bool { return l.shared }

// Symbol returns the address of a procedure or variable, or 0 if it is absent.
// The whole process is searched, as for a C program, so that a PMPI tool
// interposes and a variable that the linker copied into the executable is found
// there.
func (l *Library) Symbol(name string) uintptr {
	if workaround.Hidden(name) {
		return 0
	}
	return process.symbol(name)
}

// Constant returns the library's own value of one of [abi.Constants], widened
// with its sign. It reports false if the library lacks the constant, or defines
// a datatype as the null datatype. It may be called before MPI_Init.
func (l *Library) Constant(name string) (value int, ok bool) {
	value, ok = l.constants[name]
	return value, ok
}

// marker is a symbol that every library has and no PMPI tool defines.
const marker = "PMPI_Initialized"

// nativeFamilies gives the interface that the libraries of each base have, unless they claim the standard one.
var nativeFamilies = map[identity.Vendor]abi.Family{identity.OpenMPI: abi.OpenMPI, identity.MPICH: abi.MPICH}

// firstMajor is the release with which both Open MPI and MPICH began their
// present interfaces.
const firstMajor = 3

// identify tells the interface of a library from its description and from the major version of the
// standard ABI that it claims. It also returns the release whose definitions apply.
func identify(description string, standard int) (l *Library, release identity.Release, err error) {
	id := identity.Of(description)
	l, release = &Library{Identity: id, Family: nativeFamilies[id.Base]}, id.BaseRelease
	switch {
	case standard > abi.Standard.Table().Newest.Major:
		return nil, release, fmt.Errorf("%s has version %d of the standard ABI, which is not known", l.Version, standard)
	case standard > 0: // native libraries have MPI_Abi_get_version too, and answer -1
		l.Family, release = abi.Standard, identity.Release{Major: standard}
	case l.Family == 0:
		return nil, release, fmt.Errorf("it calls itself %q, and its ABI is not known", l.Version)
	case release.Major < firstMajor || release.Major > l.Family.Table().Newest.Major:
		return nil, release, fmt.Errorf("the ABI of %s is not known (releases %d to %d are); use its libmpi_abi.so if it has one",
			l.Version, firstMajor, l.Family.Table().Newest.Major)
	}
	l.HandleSize, l.Status = l.Family.Table().HandleSize, l.Family.Table().Status
	return l, release, nil
}

// load loads one file. Its symbols stay private until it is known to be usable,
// so that a refused library does not shadow the next.
func load(path string) (*Library, error) {
	o, err := open(path, private)
	if err != nil {
		return nil, err
	}
	address := o.symbol(marker)
	if address == 0 {
		return nil, errors.New("not an MPI library: it has no " + marker)
	}
	if other := process.symbol(marker); other != 0 && other != address {
		return nil, fmt.Errorf("another MPI library, %s, is already in the process", fileOf(other))
	}
	standard, _ := o.version("PMPI_Abi_get_version")
	l, release, err := identify(o.description(), standard)
	if err != nil {
		return nil, err
	}
	if l.Family == abi.Standard {
		if err := checkConstants(o); err != nil {
			return nil, fmt.Errorf("%s claims the standard ABI, but %w; use its native library", l.Version, err)
		}
	}
	if l.Vendor != l.Base && l.Family == abi.MPICH {
		release = catchUp(release, o)
	}
	// The library's plug-ins take its symbols from the global scope.
	if _, err := open(path, makeGlobal); err != nil {
		return nil, err
	}
	// On macOS, MPICH keeps the PMPI forms in a file of their own.
	l.Path, l.constants = fileOf(cmp.Or(o.symbol("MPI_Initialized"), address)), constants(l.Family.Table().Definitions(release))
	return l, nil
}

// checkConstants tries a library on some constants of the standard ABI, since a draft with other values
// has the same version. Those of the handlers are among the few that can be asked for before MPI starts.
func checkConstants(o object) error {
	definitions := abi.Standard.Table().Definitions(abi.Standard.Table().Oldest)
	for _, name := range []string{"MPI_ERRORS_ARE_FATAL", "MPI_ERRORS_ABORT", "MPI_ERRORS_RETURN"} {
		want := definitions[name].Value
		if got, ok := o.valueOf("PMPI_Errhandler_toint", uintptr(want)); !ok || got != want {
			return fmt.Errorf("its constants are those of a draft (%s is not %d)", name, want)
		}
	}
	return nil
}

// catchUp allows for a derived library that implements a later MPI than its base did. It returns the first
// release of MPICH that implements the same, whose constants a compatible library must have too.
func catchUp(base identity.Release, o object) identity.Release {
	major, minor := o.version("PMPI_Get_version")
	first := map[identity.Release]identity.Release{
		{Major: 4, Minor: 0}: {Major: 4, Minor: 0},
		{Major: 4, Minor: 1}: {Major: 4, Minor: 2},
		{Major: 5, Minor: 0}: {Major: 5, Minor: 0},
	}[identity.Release{Major: major, Minor: minor}]
	return slices.MaxFunc([]identity.Release{base, first}, identity.Release.Compare)
}

// constants evaluates definitions in this process.
func constants(definitions map[string]abi.Definition) map[string]int {
	values := make(map[string]int, len(definitions))
	for name, d := range definitions {
		if d.Kind == abi.Literal {
			values[name] = d.Value
		} else if address := process.symbol(d.Symbol); address != 0 {
			if d.Kind == abi.Variable {
				address = *at[uintptr](address)
			}
			values[name] = int(address)
		}
	}
	const null = "MPI_DATATYPE_NULL"
	for _, c := range abi.Constants {
		if c.Type == "Datatype" && c.Name != null && values[c.Name] == values[null] {
			delete(values, c.Name)
		}
	}
	// These two move between minor releases.
	values["MPI_VERSION"], values["MPI_SUBVERSION"] = process.version("PMPI_Get_version")
	// Libraries older than the table lack this handler, which came with sessions.
	if process.symbol("PMPI_Session_init") == 0 {
		delete(values, "MPI_ERRORS_ABORT")
	}
	return values
}
