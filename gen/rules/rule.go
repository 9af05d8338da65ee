package rules

import (
	"slices"
	"sync"
)

// A Rule says how a run of C parameters becomes Go.
//
// In its code, $2 is the name of the third parameter of the run, @2 its position, and #1 the
// rule's second result. ~2 is the staging and the intent of a buffer, in Fortran's style.
// ${limit} is the value of a fact of its first parameter (for ${length},
// the parameter that it names), and ${lengths} the lengths of the arrays that a parameter counts.
// $on is the handle that the procedure acts on, $H the first handle or struct type in the run, $O
// the owner of that if it is a key, and $R the handle type that C returns. The qualifier api stands
// for the package that declares a type, and $proc for the procedure's descriptor. An input of type
// api.Buffer or api.Memory is converted to and from the run time's type unasked.
type Rule struct {
	Name string
	// Match lists a pattern for each parameter: "<", ">" or "&" for in, out or both (or nothing
	// for any), types apart by "|", and conditions. Types are those of [Param], with H for any handle, V
	// for a vendor's, K for a key, S for a struct, N for any count and ? for anything. After "_", a
	// parameter is looked at and left to another rule. A rule with no Match is for the whole procedure.
	//
	// A condition is "name", "name=value|value" or "!" and one of those. The value @1 is the name of the run's second parameter.
	Match string
	// When lists conditions on the facts of the procedure.
	When string

	In, Out []Value
	// Put passes the arguments, Invoke calls the library, and Get reads the results.
	Put, Invoke, Get string
	// Direct replaces all three with one expression. Infallible says that it gives no error.
	Direct     string
	Infallible bool
	TypeParams []string
	// Guess says why the rule is not safe for a procedure that involves other processes and that we do not know.
	Guess string

	// FortranTypes lists the Fortran-style types of the parameters that the rule takes.
	// Empty entries follow from the C type, and "-" marks one that Fortran lacks.
	FortranTypes string
	// Need lists "count, lengths..." of Fortran's arrays that must hold a count.
	Need []string
	// Always runs after Fortran's call, whether or not it failed.
	Always string
	// FortranCall replaces the call of the typed API.
	FortranCall string
}

func (r *Rule) calls() bool { return r.Invoke != "" || r.Direct != "" }

// A Value is a Go parameter or result, with the Fortran-style code that makes or stores it.
type Value struct{ Name, Type, Fortran string }

// General returns the rules that may apply to any procedure.
func General() []Rule {
	return slices.Concat(scalars, arrays, texts, handles, results, errorHandlers(), attributes, requests, collectives,
		datatypes, groups, oneSided(), files, tools, vendors)
}

var general = sync.OnceValue(func() []*compiled { return compileAll(General(), nil) })

// exceptional holds the rules of the exceptions by procedure.
var exceptional = sync.OnceValue(func() map[string][]*compiled {
	byName := map[string][]*compiled{}
	for i := range Exceptions {
		e := &Exceptions[i]
		for _, name := range e.Names() {
			byName[name] = append(byName[name], compileAll(e.Rules, e)...)
		}
	}
	return byName
})
