// Package launchertest runs a test once for each MPI installation. It serves
// mpitest, and the packages beneath the bindings, which cannot import mpitest.
package launchertest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/mpigen/mpigen/internal/launcher"
)

// Find returns the installations. Without one it skips the test, or fails it
// when CI is set.
func Find(t testing.TB) []launcher.Installation {
	t.Helper()
	found, err := launcher.Find()
	if errors.Is(err, launcher.ErrNone) {
		Missing(t, err)
	} else if err != nil {
		t.Fatal(err)
	}
	return found
}

// Each runs f as a subtest for each installation.
func Each(t *testing.T, f func(t *testing.T, in launcher.Installation)) {
	t.Helper()
	for _, in := range Find(t) {
		t.Run(in.Name, func(t *testing.T) { f(t, in) })
	}
}

// Missing skips a test that needs something which is not installed, or fails it
// when CI is set.
func Missing(t testing.TB, reason error) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%v (CI is set, so this is not a skip)", reason)
	}
	announce(t, reason)
	t.Skip(reason)
}

var announced sync.Map

// announce tells the user once of each reason. It writes to the go command's own
// standard error, because "go test ./..." discards all that a passing package prints.
func announce(t testing.TB, reason error) {
	if _, told := announced.LoadOrStore(reason.Error(), true); told || testing.Verbose() {
		return
	}
	out := os.Stderr
	parent := fmt.Sprintf("/proc/%d", os.Getppid())
	if name, _ := os.ReadFile(parent + "/comm"); string(name) == "go\n" {
		// A second writer would garble a regular file, whose offset is not shared.
		if info, err := os.Stat(parent + "/fd/2"); err == nil && !info.Mode().IsRegular() {
			if f, err := os.OpenFile(parent+"/fd/2", os.O_WRONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0); err == nil {
				defer f.Close()
				out = f
			}
		}
	}
	fmt.Fprintf(out, "%s: skipping %s and the like: %v\n", filepath.Base(os.Args[0]), t.Name(), reason)
}
