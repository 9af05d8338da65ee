package workaround

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/identity"
)

func TestRowsAreComplete(t *testing.T) {
	seen := map[string]bool{}
	for _, r := range All() {
		if seen[r.Name] || !regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`).MatchString(r.Name) {
			t.Errorf("%q is taken or malformed", r.Name)
		}
		seen[r.Name] = true
		if !strings.HasSuffix(r.Fault, ".") || r.Mended() == (r.Advice != "") || (r.If.Text == "") != (r.If.Holds == nil) {
			t.Errorf("%s needs a sentence, a remedy or else advice, and a text for any probe", r.Name)
		}
		if r.Mended() && !exists(r.Test) {
			t.Errorf("%s: there is no test %q", r.Name, r.Test)
		}
	}
}

func exists(test string) bool {
	folder, pattern, _ := strings.Cut(test, " ")
	function, _, _ := strings.Cut(pattern, "/")
	files, _ := filepath.Glob(filepath.Join("../..", folder, "*_test.go"))
	return function != "" && slices.ContainsFunc(files, func(file string) bool {
		source, _ := os.ReadFile(file)
		return strings.Contains(string(source), "\nfunc "+function)
	})
}

func library(description string, family abi.Family) Library {
	none := func(string) bool { return false }
	return Library{Identity: identity.Of(description), ABI: family, Has: none, Loaded: none}
}

func TestRowsFollowTheBaseAndNotTheABI(t *testing.T) {
	ofMPICH, ofOpenMPI := Row{In: in(mpich.from(3, 4).before(4, 1))}, Row{In: in(openMPI.from(5, 0), intelMPI)}
	for _, c := range []struct {
		library Library
		want    [2]bool
	}{
		{library("MPICH Version: 3.3.2", abi.MPICH), [2]bool{false, false}},
		{library("MPICH Version: 4.0.2", abi.MPICH), [2]bool{true, false}},
		{library("MPICH Version: 4.1", abi.MPICH), [2]bool{false, false}},
		{library("CRAY MPICH version 8.1.28 (ANL base 3.4a2)", abi.MPICH), [2]bool{true, false}},
		{library("Intel(R) MPI Library 2021.17", abi.MPICH), [2]bool{true, true}},
		{library("Open MPI v6.0.0", abi.Standard), [2]bool{false, true}},
		{library("Acme MPI 4.0", abi.Standard), [2]bool{false, false}},
	} {
		if got := [2]bool{ofMPICH.Affects(c.library), ofOpenMPI.Affects(c.library)}; got != c.want {
			t.Errorf("%s: got %v, want %v", c.library.Version, got, c.want)
		}
	}
}

func TestTheVariableOverridesTheTable(t *testing.T) {
	l := library("MPICH Version: 5.0.2", abi.MPICH)
	for value, want := range map[string][2]bool{"": {true, false}, "-exit-handlers,+no-restart": {false, true}} {
		t.Setenv(Variable, value)
		if err := Resolve(l, false); err != nil || [2]bool{ExitHandlers.On(), NoRestart.On()} != want {
			t.Errorf("%q: got %t, %t, %v", value, ExitHandlers.On(), NoRestart.On(), err)
		}
	}
	for _, value := range []string{"no-restart", "-no-such-row", "+"} {
		t.Setenv(Variable, value)
		if err := Resolve(l, false); err == nil || !strings.Contains(err.Error(), value) {
			t.Errorf("%q: got %v", value, err)
		}
	}
}
