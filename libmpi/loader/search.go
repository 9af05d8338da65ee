package loader

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/internal/launcher"
	"github.com/mpigen/mpigen/libmpi/abi"
)

// A candidate is a file to try, and the reason for trying it.
type candidate struct{ path, found string }

// candidates lists the files to try. A library that the user chose, by naming it, by linking it or
// by using its launcher, is the only one: another in its place would be a surprise.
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
		add("on "+pathVariable(), launcher.LibrariesIn(filepath.SplitList(os.Getenv(pathVariable())), family))
		add("among Cray's libraries", launcher.LibrariesIn(crayFolders(), family))
		add("on the loader's path", slices.DeleteFunc(launcher.LibraryNames(family), isPattern))
	}
	if launch.Program != "" {
		add("beside the launcher "+launch.Program, launcher.LibrariesOf(launch.Program, launch.Family))
	}
	if len(list) > 0 {
		return list
	}
	if launch.Family != 0 {
		onLoaderPath(launch.Family)
	}
	onLoaderPath(0)
	if path := launcher.OnPath(); path != "" {
		add("beside "+path+" on PATH", launcher.LibrariesOf(path, launcher.FamilyOf(path)))
	}
	if runtime.GOOS == "darwin" {
		add("among Homebrew's libraries", launcher.LibrariesIn([]string{"/opt/homebrew/lib", "/usr/local/lib"}, 0))
	}
	return list
}

func isPattern(name string) bool { return strings.Contains(name, "*") }

func pathVariable() string {
	if runtime.GOOS == "darwin" {
		return "DYLD_LIBRARY_PATH"
	}
	return "LD_LIBRARY_PATH"
}

// alreadyLoaded returns the file of an MPI library in the process, or "".
func alreadyLoaded() string {
	if address := process.symbol(marker); address != 0 {
		return fileOf(address)
	}
	for _, name := range launcher.LibraryNames(0) { // a plug-in may have loaded it privately
		if loaded(name) {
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
