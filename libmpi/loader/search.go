package loader

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/mpigen/mpigen/internal/launcher"
	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// Load finds and loads the library. Later calls return the first one's result.
// The error lists every file that was tried.
func Load() (*Library, error) { return loadOnce() }

var loadOnce = sync.OnceValues(func() (l *Library, err error) {
	launch := launcher.Started()
	if launch.Inherited {
		// Otherwise MPI_Init would claim the parent's rank, and break the job.
		if err := launcher.LeaveJob(); err != nil {
			return nil, err
		}
	}
	if err := workaround.Resolve(workaround.Library{Has: has}, true); err != nil {
		return nil, err
	}
	setDefaults()
	shared := alreadyLoaded() != ""
	KeepSignals(func() { l, err = search(candidates(launch)) })
	if err == nil {
		err = workaround.Resolve(workaround.Library{Identity: l.Identity, ABI: l.Family, Has: has}, false)
	}
	if err != nil {
		withdrawDefaults()
		return nil, err
	}
	l.shared = shared
	setDefaults()
	if !launch.Inherited {
		l.join(launch)
	}
	if err := l.checkLauncher(); err != nil {
		return nil, err
	}
	return l, nil
})

func has(symbol string) bool { return process.symbol(symbol) != 0 }

// join makes this process a rank of the launcher's job.
func (l *Library) join(launch launcher.Launch) {
	l.launch = launch
	pmi := pmiSocket()
	if pmi != (socket{}) {
		// A child that kept it open would hide this process's death from the launcher.
		syscall.CloseOnExec(pmi.fd)
	}
	if launch.Family == abi.MPICH {
		l.watcher.pmi = pmi
	}
}

// A candidate is a file to try, and the reason for trying it.
type candidate struct{ path, found string }

// candidates lists the files to try. A library that the user chose, by naming or
// by linking it, is the only one: another in its place would be a surprise.
func candidates(launch launcher.Launch) []candidate {
	if path := os.Getenv(launcher.LibraryVariable); path != "" {
		return []candidate{{path, "named by " + launcher.LibraryVariable}}
	}
	if path := alreadyLoaded(); path != "" {
		return []candidate{{path, "already in the process"}}
	}
	var list []candidate
	add := func(found string, paths []string) {
		for _, path := range paths {
			list = append(list, candidate{path, found})
		}
	}
	onLoaderPath := func(family abi.Family) {
		// Folder by folder, so that the user's path wins over the system's library of another name.
		add("on LD_LIBRARY_PATH", launcher.LibrariesIn(filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), family))
		add("on the loader's path", launcher.LibraryNames(family))
	}
	if launch.Program != "" {
		add("beside the launcher "+launch.Program, launcher.LibrariesBeside(launch.Program, launch.Family))
	}
	if launch.Family != 0 {
		onLoaderPath(launch.Family)
	}
	onLoaderPath(0)
	if path := launcher.OnPath(); path != "" {
		add("beside "+path+" on PATH", launcher.LibrariesBeside(path, launcher.FamilyOf(path)))
	}
	return list
}

// alreadyLoaded returns the file of an MPI library in the process, or "".
func alreadyLoaded() string {
	if address := process.symbol(marker); address != 0 {
		return fileOf(address)
	}
	for _, name := range launcher.LibraryNames(0) { // a plug-in may have loaded it privately
		if _, err := open(name, ifLoaded); err == nil {
			return name
		}
	}
	return ""
}

func search(list []candidate) (*Library, error) {
	var tried strings.Builder
	seen := map[string]bool{}
	for _, c := range list {
		if seen[c.path] {
			continue
		}
		seen[c.path] = true
		l, err := load(c.path)
		if err == nil {
			l.Found = c.found
			return l, nil
		}
		fmt.Fprintf(&tried, "\t%s (%s): %s\n", c.path, c.found, strings.TrimPrefix(err.Error(), c.path+": "))
	}
	return nil, fmt.Errorf("no usable MPI library; tried\n%sset %s to the path of an Open MPI, MPICH or standard-ABI library, or %s",
		&tried, launcher.LibraryVariable, launcher.InstallHint)
}
