package workaround

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/identity"
)

// A Row is one fault.
type Row struct {
	Name  string // lower-case words with hyphens
	Fault string // one sentence
	// In lists the releases that have the fault. If it is empty, any library may.
	In []Releases
	// If narrows that down, where the release does not tell.
	If Probe

	// Remedy says what the code that asks this row does instead.
	Remedy string
	// Set is a remedy that needs no code: defaults for the library's environment variables.
	Set []Setting
	// Hide is another: procedures that the library is then taken to lack.
	Hide []string
	// BeforeLoad says that the row acts as the library loads, and so cannot wait until it is known.
	BeforeLoad bool
	// Advice is for a fault that mpigen cannot mend, and says what a user can do.
	Advice string

	// Test fails when the remedy is turned off. It is a folder, a space, and a pattern for go test -run.
	Test string

	on bool
}

// On reports whether the loaded library has the fault. It is false until one is loaded.
func (r *Row) On() bool { return r.on }

// Mended reports whether mpigen does something about the fault.
func (r *Row) Mended() bool { return r.Remedy != "" || len(r.Set) > 0 }

// A Setting is the default of an environment variable. It yields to the user's value, under either name.
type Setting struct{ Name, Value, Synonym string }

// A Probe is a question about the library or the process.
type Probe struct {
	Text  string // for the manual, such as "on the standard ABI"
	Holds func(Library) bool
}

// A Library is what rows may ask about.
type Library struct {
	identity.Identity
	ABI abi.Family
	// Has reports whether a symbol is in the process.
	Has func(symbol string) bool
	// Loaded reports whether a shared library is, by its name.
	Loaded func(file string) bool
	// ReleasesSeen says that the remedy of [ReleasesUnseen] has taken.
	ReleasesSeen bool
}

var rows []*Row

func add(r Row) *Row {
	rows = append(rows, &r)
	return &r
}

// Hidden reports whether a row in force hides a procedure.
func Hidden(procedure string) bool {
	return slices.ContainsFunc(rows, func(r *Row) bool { return r.on && slices.Contains(r.Hide, procedure) })
}

// All returns the rows in the order of their names.
func All() []*Row {
	return slices.SortedFunc(slices.Values(rows), func(a, b *Row) int { return strings.Compare(a.Name, b.Name) })
}

// Affects reports whether a library has the fault.
func (r *Row) Affects(l Library) bool {
	listed := slices.ContainsFunc(r.In, func(in Releases) bool { return in.Include(l.Identity) })
	return (listed || len(r.In) == 0) && (r.If.Holds == nil || r.If.Holds(l))
}

// Variable is the environment variable that overrides the table: "-name" turns a row off and "+name"
// turns it on. Commas separate several.
const Variable = "MPIGEN_WORKAROUNDS"

// Resolve decides the rows whose BeforeLoad is as given. The loader calls it before it opens a library
// and after, and nothing else may run meanwhile that asks a row.
func Resolve(l Library, beforeLoad bool) error {
	overrides := map[string]bool{}
	for word := range strings.FieldsSeq(strings.ReplaceAll(os.Getenv(Variable), ",", " ")) {
		sign, name := word[0], word[1:]
		if sign != '+' && sign != '-' || !slices.ContainsFunc(rows, func(r *Row) bool { return r.Name == name }) {
			return fmt.Errorf("%s: %q is not + or - and the name of a workaround; mpigen doctor lists those in force", Variable, word)
		}
		overrides[name] = sign == '+'
	}
	for _, r := range rows {
		if r.BeforeLoad != beforeLoad {
			continue
		}
		on, overridden := overrides[r.Name]
		r.on = on || !overridden && r.Affects(l)
	}
	return nil
}
