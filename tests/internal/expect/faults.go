package expect

import (
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/mpigen/mpigen/libmpi/identity"
	"github.com/mpigen/mpigen/libmpi/loader"
	"github.com/mpigen/mpigen/libmpi/workaround"
	"github.com/mpigen/mpigen/mpitest"
)

// SkipOn skips a check that a fault of the library defeats.
func SkipOn(t testing.TB, fault *workaround.Row) {
	t.Helper()
	if fault.On() {
		t.Skip(fault.Fault)
	}
}

// From reports whether the library is a vendor's, or derives from it. It is for what the standard
// leaves to each library; a fault is a row of the table.
func From(vendor identity.Vendor) bool {
	l, err := loader.Load()
	return err == nil && (l.Vendor == vendor || l.Base == vendor)
}

// Affects reports whether a library is among the releases of a fault, for a test that is not itself a rank.
// The library is asked in a process of its own, since a process can load only one.
func Affects(t testing.TB, fault *workaround.Row, lib mpitest.Library) bool {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Must(os.Executable())(t))
	cmd.Env = []string{identifyVariable + "=1", "MPIGEN_LIBMPI=" + lib.Path, "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")}
	var id identity.Identity
	OK(t, json.Unmarshal(Must(cmd.Output())(t), &id))
	return slices.ContainsFunc(fault.In, func(releases workaround.Releases) bool { return releases.Include(id) })
}

const identifyVariable = "EXPECT_IDENTIFY"

func init() {
	if os.Getenv(identifyVariable) == "" {
		return
	}
	l, err := loader.Load()
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(l.Identity)
	}
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}
