package loader

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mpigen/mpigen/internal/launcher"
	"github.com/mpigen/mpigen/internal/launcher/launchertest"
	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/internal/header"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// A process can load only one library, so the tests run this binary again with
// childSetting, and read its report.
const childSetting = "LOADER_TEST_CHILD=1"

type report struct {
	Library    Library
	Constants  map[string]int
	Error      string
	Rows       []string // in force
	Defaults   []string // in place
	Lingering  []string // in C's environment once MPI has started
	WorldError string   // if the world were one rank
}

func TestMain(m *testing.M) {
	if os.Getenv("LOADER_TEST_CHILD") == "" {
		os.Exit(m.Run())
	}
	r := report{Constants: map[string]int{}}
	if l, err := Load(); err != nil {
		r.Error = err.Error()
	} else {
		r.Library, r.Defaults = *l, defaultsInPlace
		withdrawDefaults()
		l.watcher.dismiss()
		r.Lingering = slices.DeleteFunc(slices.Clone(r.Defaults), func(name string) bool { return !isSet(name) })
		if err := l.CheckWorld(1); err != nil {
			r.WorldError = err.Error()
		}
		for _, row := range workaround.All() {
			if row.On() {
				r.Rows = append(r.Rows, row.Name)
			}
		}
		for _, c := range abi.Constants {
			if value, ok := l.Constant(c.Name); ok {
				r.Constants[c.Name] = value
			}
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(r); err != nil {
		panic(err)
	}
}

// loadWith loads the library in a new process, and decodes what that prints.
func loadWith(t *testing.T, env []string, into ...any) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(append(os.Environ(), childSetting, "MPIGEN_LIBMPI=", "LD_LIBRARY_PATH="), env...)
	output, err := cmd.CombinedOutput()
	decoder := json.NewDecoder(strings.NewReader(string(output)))
	for _, v := range into {
		if err := errors.Join(err, decoder.Decode(v)); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
}

func TestConstantsAndLayoutsMatchTheHeader(t *testing.T) {
	launchertest.Each(t, func(t *testing.T, in launcher.Installation) {
		if _, err := in.C(t.Context()); errors.Is(err, errors.ErrUnsupported) {
			t.Skip(err)
		} else if err != nil {
			launchertest.Missing(t, err)
		}
		probe, err := header.BuildProbe(t.Context(), in, t.TempDir())
		if err != nil {
			launchertest.Missing(t, err)
		}
		// The probe and the loader share a process, so that addresses compare too.
		var facts header.Facts
		var got report
		loadWith(t, []string{"LD_PRELOAD=" + probe}, &facts, &got)
		if l := got.Library; got.Error != "" || l.Found != "already in the process" || l.Family != in.Family || l.Status != facts.Status {
			t.Fatalf("got %#v, %s; want the %v library, with a status of %+v", l, got.Error, in.Family, facts.Status)
		}
		for handle, size := range facts.HandleSizes {
			want := got.Library.HandleSize
			if handle == "MPI_File" || strings.HasPrefix(handle, "MPI_T_") {
				want = 8
			}
			if size != want {
				t.Errorf("%s takes %d bytes, not %d", handle, size, want)
			}
		}
		compareConstants(t, got.Constants, facts)
	})
}

func compareConstants(t *testing.T, got map[string]int, facts header.Facts) {
	t.Helper()
	want := map[string]int{}
	for _, d := range facts.Definitions {
		want[d.Name] = d.Value
	}
	if len(want) < 300 {
		t.Fatalf("the probe found only %d constants", len(want))
	}
	for _, c := range abi.Constants {
		wanted, defined := want[c.Name]
		if c.Type == "Datatype" && c.Name != "MPI_DATATYPE_NULL" && wanted == want["MPI_DATATYPE_NULL"] {
			wanted, defined = 0, false
		}
		switch value, ok := got[c.Name]; {
		case ok == defined && value == wanted:
		case !ok && os.Getenv("CI") == "": // a release between those of the tables
			t.Logf("%s is in the header, but not in the table", c.Name)
		default:
			t.Errorf("%s: got %d, %t; the header has %d, %t", c.Name, value, ok, wanted, defined)
		}
	}
}

func TestSearchOrder(t *testing.T) {
	launchertest.Each(t, func(t *testing.T, in launcher.Installation) {
		if in.Library == "" {
			t.Skip("no library lies beside the launcher")
		}
		check := func(got report, found string) {
			t.Helper()
			want, _ := os.Stat(in.Library)
			if have, _ := os.Stat(got.Library.Path); !os.SameFile(have, want) || !strings.HasPrefix(got.Library.Found, found) {
				t.Errorf("got %v %s; want %s, %s", &got.Library, got.Error, in.Library, found)
			}
		}
		var got report
		loadWith(t, []string{"MPIGEN_LIBMPI=" + in.Library}, &got)
		check(got, "named by MPIGEN_LIBMPI")
		if in.Family == abi.Standard {
			return // a native library beside it comes first
		}

		dir := t.TempDir()
		if err := os.Symlink(in.Library, filepath.Join(dir, filepath.Base(in.Library))); err != nil {
			t.Fatal(err)
		}
		loadWith(t, []string{"LD_LIBRARY_PATH=" + dir + ":" + filepath.Dir(in.Library)}, &got)
		check(got, "on LD_LIBRARY_PATH")

		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		result, err := in.Run(ctx, launcher.Job{
			Ranks: 1, Command: []string{"sh", "-c", `"$0"; exit`, os.Args[0]}, // behind a wrapper
			Env: append(launcher.LocalEnv(), childSetting, "MPIGEN_LIBMPI="),
		})
		if err := errors.Join(err, json.Unmarshal([]byte(result.Output), &got)); err != nil {
			t.Fatalf("%v\n%s", err, result.Output)
		}
		check(got, "beside the launcher")
	})
}

func TestTwoLibrariesAreRefused(t *testing.T) {
	found := launchertest.Find(t)
	if len(found) < 2 {
		t.Skip("needs two libraries in MPIEXECS")
	}
	var got report
	loadWith(t, []string{"LD_PRELOAD=" + found[0].Library, "MPIGEN_LIBMPI=" + found[1].Library}, &got)
	if !strings.Contains(got.Error, found[0].Library+", is already in the process") {
		t.Errorf("got %v, %q", &got.Library, got.Error)
	}
}

func TestUnusableLibrariesSayWhy(t *testing.T) {
	dir := t.TempDir()
	build := func(name, source string) string { return buildLibrary(t, filepath.Join(dir, name), source) }
	text := filepath.Join(dir, "text.so")
	if err := os.WriteFile(text, []byte(strings.Repeat("not a library\n", 100)), 0o600); err != nil {
		t.Fatal(err)
	}
	unknown := build("libmpi.so.40", `#include <string.h>
		int PMPI_Initialized(int *flag) { return *flag = 0; }
		int PMPI_Get_library_version(char *text, int *n) { *n = strlen(strcpy(text, "Acme MPI 7")); return 0; }`)
	for path, cause := range map[string]string{
		filepath.Join(dir, "absent.so"): "No such file",
		text:                            "invalid ELF header",
		build("other.so", "int other;"): "not an MPI library",
		unknown:                         `it calls itself "Acme MPI 7"`,
	} {
		var got report
		loadWith(t, []string{"MPIGEN_LIBMPI=" + path}, &got)
		for _, want := range []string{path + " (named by MPIGEN_LIBMPI)", cause, "apt install"} {
			if !strings.Contains(got.Error, want) {
				t.Errorf("got %q, which lacks %q", got.Error, want)
			}
		}
	}
}

func TestEveryCandidateIsListedOnce(t *testing.T) {
	_, err := search([]candidate{{"libabsent.so.1", "first"}, {"libabsent.so.1", "again"}, {"libabsent.so.2", "second"}})
	text := fmt.Sprint(err)
	if !strings.Contains(text, "libabsent.so.1 (first): ") || !strings.Contains(text, "libabsent.so.2 (second): ") || strings.Contains(text, "again") {
		t.Errorf("got %s", text)
	}
}
